"""What would be replaced for another language."""
