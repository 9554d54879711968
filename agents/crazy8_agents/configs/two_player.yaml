# Self-play on exactly crazy8_env.env(). About a minute on two cores.
env:
  rules: bicycle
  num_players: 2
opponents: {self: 1, past: 1, plain: 1}
update_share: 0.3
lr: 4e-3
gae_lambda: 0.7
value_weight: 2
steps: 8_000_000
