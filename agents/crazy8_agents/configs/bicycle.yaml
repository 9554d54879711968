# Bicycle Cards' game, in a shorter run than two_player.yaml.
env:
  rules: bicycle
opponents: {self: 1, past: 1, plain: 1}
update_share: 0.3
lr: 4e-3
gae_lambda: 0.7
value_weight: 2
steps: 2_000_000
