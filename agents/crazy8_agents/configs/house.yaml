# Skips, reverses, twos, several cards a turn, and "last card".
env:
  rules: house
steps: 3_000_000
