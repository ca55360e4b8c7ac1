"""What a tournament's games add up to: standings, ratings, the sequential test and the summary."""
