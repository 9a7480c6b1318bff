"""The call: listening, answering and speaking, and the commands around it."""
