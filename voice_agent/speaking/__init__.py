"""From the text of a reply to its sound and its captions."""
