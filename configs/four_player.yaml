# Self-play at a table of four.
env:
  rules: bicycle
  num_players: 4
steps: 10_000_000
