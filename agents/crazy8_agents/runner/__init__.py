"""Many games with an agent in each seat."""
