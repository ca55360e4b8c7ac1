"""A batch of diagrams: its job, and how a stored run is summarised, compared and checked."""
