"""The entry points through which Python calls the engine."""
