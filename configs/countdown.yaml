# Crazy Eights Countdown.
env:
  rules: countdown
steps: 3_000_000
gamma: 0.99  # with no discount, hoarding makes games thousands of moves long
gae_lambda: 0.9
report_deals: 2_000
