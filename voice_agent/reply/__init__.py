"""From the words of an answer to words that are safe and natural to say."""
