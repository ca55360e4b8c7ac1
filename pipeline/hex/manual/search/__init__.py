"""Hint, Solve and the look ahead, in a process of their own."""
