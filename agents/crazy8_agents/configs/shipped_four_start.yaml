# The first stage of the shipped network for four players: self-play for points at a crowded table. There it learns to
# mind its own hand and to shed high cards first, as casual players do.
env: {rules: bicycle, num_players: 15, reward: points}
games: 256
rollout: 64
lr: 4e-3
entropy: 0.01
final_entropy: 0.002
steps: 2_000_000
report_deals: 200
