# The shipped network for three players or more.
env: {rules: bicycle, num_players: 4}
also:
  - {}
  - {}
  - {rules: [bicycle, traditional], num_players: [3, 4]}
  - {rules: [traditional, pagat, house, countdown], num_players: [3, 4, 4, 5, 6]}
  - {rules: [bicycle, pagat, house], num_players: [3, 4, 5], reward: [win, points], target_score: [null, 100]}
  - {rules: any, num_players: [3, 4, 5]}
  - {rules: any, num_players: [3, 4, 5, 6, 7, 8]}
  - {rules: any, num_players: [6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
opponents: {self: 4, past: 1, plain: 1}
width: 128
depth: 3
move_width: 64
games: 2048
rollout: 64
update_share: 0.3
lr: 2e-3
value_weight: 3
entropy: 0.02
final_entropy: 0.003
gae_lambda: 0.5
precision: bfloat16
threads: 1
steps: 300_000_000
report_deals: 2_000
