"""Networks as players: their features, architectures and checkpoints."""
