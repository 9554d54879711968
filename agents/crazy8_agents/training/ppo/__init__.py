"""The policy network, its self-play training, and the players that use it."""
