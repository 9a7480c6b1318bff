"""The LiveKit worker: it takes rooms from the dispatcher and holds a call in each."""
