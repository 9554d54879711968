"""Training runs and sweeps: their settings, folders and results."""
