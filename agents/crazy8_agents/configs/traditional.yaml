# Seven cards for two, and two decks for more.
env:
  rules: traditional
opponents: {self: 1, past: 1, plain: 1}
update_share: 0.3
lr: 4e-3
gae_lambda: 0.7
value_weight: 2
steps: 2_000_000
