# The shipped network for Countdown.
env: {rules: countdown, num_players: 2}
also: [{num_players: 3}, {num_players: 4}, {num_players: 5}]
rollout: 64
minibatches: 32
lr: 4e-3
gamma: 0.995
gae_lambda: 0.7
entropy: 0.03
final_entropy: 0.005
steps: 10_000_000
report_deals: 2_000
