"""A batch of DIVE games: its job, and how a stored run is summarised, compared, checked and replayed."""
