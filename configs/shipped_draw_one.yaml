# The shipped network for pagat and house.
env: {rules: house, num_players: 2}
also:
  - {num_players: 3}
  - {num_players: 4}
  - {num_players: 5}
  - {rules: pagat, num_players: 2}
  - {rules: pagat, num_players: 3}
  - {rules: pagat, num_players: 4}
  - {rules: pagat, num_players: 5}
rollout: 64
minibatches: 32
lr: 4e-3
entropy: 0.03
final_entropy: 0.005
steps: 15_000_000
