"""A user's own policy: its source, from a file or a function; compiling its `evaluate`; and calling its `choose`."""
