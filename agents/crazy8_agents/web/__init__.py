"""A card table in the browser: the game in progress, the saved games, and the server in front of them."""
