"""Tournaments: duplicate deals, their statistics, and the leaderboard."""
