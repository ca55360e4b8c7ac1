"""Running other people's agents: finding them, hosting each in a process, and holding it to its limits."""
