"""One private, readable trace for each turn, delivered over OTLP."""
