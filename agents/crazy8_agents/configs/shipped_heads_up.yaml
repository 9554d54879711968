# The shipped network for two players with no reshuffle.
env: {rules: bicycle, num_players: 2}
also: [{}, {}, {rules: traditional}]  # a table named again gets another share of the games
opponents: {self: 2, past: 3}
width: 160
depth: 3
move_width: 48
games: 2048
lr: 4e-3
entropy: 0.05
final_entropy: 0.01
steps: 85_000_000
