"""A run on disk: its manifest and tables, and how they are read, written without locks, merged and checked."""
