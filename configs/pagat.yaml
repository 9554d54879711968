# Draw one card a turn, and reshuffle.
env:
  rules: pagat
steps: 3_000_000
