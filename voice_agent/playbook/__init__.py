"""What the operator tells the agent to say."""
