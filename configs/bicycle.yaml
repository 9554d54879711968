# Bicycle Cards' game, in a shorter run than two_player.yaml.
env:
  rules: bicycle
steps: 3_000_000
