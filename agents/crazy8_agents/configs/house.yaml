# Skips, reverses, twos, several cards a turn, and "last card".
env:
  rules: house
steps: 2_000_000
