# Crazy Eights Countdown.
env:
  rules: countdown
steps: 2_000_000
draw_reluctance: 4  # random play hardly ever reaches a reward
gamma: 0.99  # with no discount, hoarding makes games thousands of moves long
gae_lambda: 0.9
report_deals: 2_000
