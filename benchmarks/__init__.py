"""Measurements of the product. Not installed."""
