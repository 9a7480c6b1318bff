"""Whether the evidence supports what a model wrote."""
