"""Everything on one machine: the index, MLflow, a LiveKit server, the worker and the page."""
