"""What the games' trainings share. Each game has its own in `training/`, whose `rounds.py` is the way in."""
