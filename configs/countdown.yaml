# Crazy Eights Countdown.
env:
  rules: countdown
steps: 3_000_000
gamma: 0.995  # with no discount, hoarding makes games thousands of moves long
report_deals: 2_000
