# The shipped network for four players under bicycle. It plays against the version that it starts from, which comes from
#   crazy8 train --config shipped_four_start.yaml --out runs/four_start threads=1
env: {rules: bicycle, num_players: 4}
start_from: runs/four_start/checkpoints/step_0000001212416
opponents: {past: 1}
pool_growth: 1e9  # so no later version joins the pool
games: 2048
minibatches: 8
lr: 3e-3
weight_decay: 0.1
gae_lambda: 0.6
entropy: 0.02
final_entropy: 0.003
steps: 70_000_000
