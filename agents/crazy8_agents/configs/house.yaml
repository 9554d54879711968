# Skips, reverses, twos, several cards a turn, and "last card".
env:
  rules: house
steps: 5_000_000
entropy: 0.05  # it must go on trying draws until it finds when they pay
final_entropy: 0.01
