"""From what a user types to an agent."""
