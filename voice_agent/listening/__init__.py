"""From the caller's sound to the words of a turn."""
