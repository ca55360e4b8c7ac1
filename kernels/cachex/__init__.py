"""Cachex kernels: rules, the simple agents, whole games and shortest paths."""
