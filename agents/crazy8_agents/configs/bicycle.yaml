# Bicycle Cards' game, in a shorter run than two_player.yaml.
env:
  rules: bicycle
steps: 2_000_000
