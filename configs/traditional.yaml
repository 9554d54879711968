# Seven cards for two, and two decks for more.
env:
  rules: traditional
steps: 3_000_000
