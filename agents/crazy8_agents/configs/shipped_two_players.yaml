# The shipped network for two players with no reshuffle. An entry that is named again gets another share of the games.
env: {rules: bicycle, num_players: 2}
also:
  - {}
  - {}
  - {}
  - {reward: points}
  - {reward: points}
  - {target_score: 100}
  - {target_score: 100}
  - {target_score: [50, 100, 200], rules: [bicycle, traditional]}
  - {rules: traditional, reward: [win, win, points]}
  - {rules: any, reshuffle: false}
  - {rules: any, reshuffle: false}
opponents: {self: 3, past: 1, plain: 2}
width: 192
depth: 4
move_width: 64
games: 2048
rollout: 64
update_share: 0.25
lr: 2e-3
gae_lambda: 0.6
value_weight: 3
entropy: 0.05
final_entropy: 0.005
precision: bfloat16
threads: 1
steps: 600_000_000
report_deals: 2_000
