# The shipped network for three to five players with no reshuffle. Its model.json has the sizes with which it was run.
env: {rules: bicycle, num_players: 4}
also:
  - {}
  - {}
  - {num_players: 3}
  - {num_players: 5}
  - {rules: traditional, num_players: 3}
  - {rules: traditional, num_players: 4}
  - {rules: traditional, num_players: 5}
opponents: {self: 1, past: 3}
rollout: 64
minibatches: 32
lr: 4e-3
entropy: 0.03
final_entropy: 0.005
steps: 50_000_000
