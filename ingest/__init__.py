"""Filling the index: from documents to passages."""
