# Crazy Eights Countdown.
env:
  rules: countdown
steps: 2_000_000
