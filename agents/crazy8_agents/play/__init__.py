"""A person against the agents, whether at a terminal or in a browser."""
