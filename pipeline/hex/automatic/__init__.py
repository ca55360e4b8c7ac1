"""Proving by search: the goal, the kernel's search, and reading a proof out of it."""
