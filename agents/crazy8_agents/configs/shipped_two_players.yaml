# The shipped network for two players with no reshuffle. An entry that is named again gets another share of the games.
env: {rules: bicycle, num_players: 2}
also:
  - {}
  - {}
  - {}
  - {}
  - {}
  - {reward: points}
  - {target_score: 100}
  - {target_score: [50, 100, 200], rules: [bicycle, traditional]}
  - {rules: traditional, reward: [win, win, points]}
  - {rules: any, reshuffle: false}
  - {rules: any, reshuffle: false}
opponents: {self: 3, past: 2}
width: 192
depth: 3
move_width: 64
games: 2048
lr: 2.5e-3
gae_lambda: 0.4
entropy: 0.04
final_entropy: 0.005
precision: bfloat16
threads: 1
steps: 180_000_000
report_deals: 2_000
