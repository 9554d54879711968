"""Plumbing that knows nothing of cards: argument checks, files, buffers and threads."""
