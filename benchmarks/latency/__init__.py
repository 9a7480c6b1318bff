"""Reply time beside the textbook design, in one run. See docs/performance.md for the method."""
