# The shipped network for three players or more, and for two with a reshuffle.
env: {rules: house}
also:
  - {rules: [pagat, house, countdown]}
  - {rules: [pagat, house], reward: [win, points], target_score: [null, null, 100]}
  - {rules: [bicycle, traditional, pagat, house, countdown], num_players: [3, 4, 4, 5, 6]}
  - {rules: [bicycle, traditional, pagat, house], num_players: [3, 4, 5], reward: [win, points], target_score: [null, 100]}
  - {rules: bicycle, num_players: 4}
  - {rules: bicycle, num_players: [3, 4, 4]}
  - {rules: any}
  - {rules: any}
  - {rules: any}
  - {rules: any, num_players: [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
opponents: {self: 3, past: 2}
width: 160
depth: 3
move_width: 48
games: 2048
rollout: 64
minibatches: 16
lr: 2.5e-3
entropy: 0.02
final_entropy: 0.003
precision: bfloat16
threads: 1
steps: 110_000_000
report_deals: 2_000
