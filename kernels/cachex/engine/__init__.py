"""The `engine` agent: its network, its search, how it learns, and the exact solver of the smallest boards."""
