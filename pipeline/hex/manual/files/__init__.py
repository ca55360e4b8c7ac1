"""What the prover reads and writes: problems, progress, and the user's own diagrams."""
