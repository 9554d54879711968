# Self-play on the nine-card deck. The learning curve shows the exact exploitability too.
env: {rules: mini}
width: 96
rollout: 16
minibatches: 8
gae_lambda: 0.9
value_weight: 1
entropy: 0.1
final_entropy: 0.01
steps: 5_000_000
