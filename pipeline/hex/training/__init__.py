"""Making the weights that order the search, from diagrams drawn at random."""
