# Self-play on exactly crazy8_env.env(). About two minutes on two cores.
env:
  rules: bicycle
  num_players: 2
opponents: {self: 1, past: 1}
steps: 8_000_000
