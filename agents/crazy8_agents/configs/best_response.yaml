# What the probe of `crazy8 exploit` trains with. It fills in env, opponents, start_from and the network's shape.
steps: 20_000_000
games: 2048
lr: 1.5e-3  # for a network that already plays well; a new one gets the usual rate
entropy: 0.02
final_entropy: 0.003
