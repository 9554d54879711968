# The shipped network for two players with a reshuffle.
env: {rules: house, num_players: 2}
also:
  - {rules: pagat}
  - {rules: countdown}
  - {rules: [pagat, house], reward: [win, points], target_score: [null, 100]}
  - {rules: any, reshuffle: true}
  - {rules: any, reshuffle: true}
opponents: {self: 3, past: 1, plain: 2}
width: 128
depth: 3
move_width: 64
games: 1024
rollout: 64
update_share: 0.3
lr: 3e-3
value_weight: 3
entropy: 0.05
final_entropy: 0.005
precision: bfloat16
threads: 1
steps: 80_000_000
report_deals: 2_000
