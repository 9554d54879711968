# Seven cards for two, and two decks for more.
env:
  rules: traditional
steps: 2_000_000
