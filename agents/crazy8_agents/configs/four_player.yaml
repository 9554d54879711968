# Self-play at a table of four.
env:
  rules: bicycle
  num_players: 4
steps: 4_000_000
