"""A tournament: its job, its fixtures and its table, and how a stored one is compared, checked and replayed."""
