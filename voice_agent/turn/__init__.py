"""From a caller's words to an outcome. `answer.py` holds the order."""
