"""Joins `evaluation` to the real call, its documents and its traces."""
