"""A fourth game, with nothing to compile and faults to order."""
