"""What an agent makes of a game: hints during it, and a review afterwards."""
