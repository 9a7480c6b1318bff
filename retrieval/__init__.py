"""Asking the index: passages for a question."""
