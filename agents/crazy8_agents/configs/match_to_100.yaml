# Hands are dealt until a score reaches 100.
env:
  rules: bicycle
  target_score: 100
steps: 3_000_000
