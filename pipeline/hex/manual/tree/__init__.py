"""A proof by hand: the tree of goals, the lemmas, and the user's steps. It reads no file and runs no search."""
