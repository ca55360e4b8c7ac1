"""DIVE's policies: their settings and weights, the kernels that play them, and their advice on a position."""
