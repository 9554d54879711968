# What `crazy8 exploit` starts from. It fills in env and opponents.
steps: 30_000_000
