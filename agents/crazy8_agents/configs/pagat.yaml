# Draw one card a turn, and reshuffle.
env:
  rules: pagat
steps: 2_000_000
