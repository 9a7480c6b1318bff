"""Scoring an agent against a set of questions."""
