# The shipped network for house. Its model.json has the larger sizes with which it was run.
env: {rules: house, num_players: 2}
also: [{num_players: 3}, {num_players: 4}, {num_players: 5}]
rollout: 64
minibatches: 32
lr: 5e-3
gamma: 0.995  # with no discount, it learns to hoard cards until the game is truncated
final_entropy: 0.005
steps: 8_000_000
report_deals: 2_000
