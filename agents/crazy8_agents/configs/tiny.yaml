# Self-play on the six-card deck. The learning curve shows the exact exploitability too.
env: {rules: tiny}
width: 64
rollout: 16
minibatches: 8
gae_lambda: 0.9
value_weight: 1
entropy: 0.2
final_entropy: 0.02
steps: 1_000_000
