"""What staff work from: calls, messages, missed questions and pinned answers, and their erasure."""
