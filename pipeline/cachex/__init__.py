"""Cachex: agents, the referee, tournaments and their statistics, and shortest paths."""
