"""DIVE: the rules, and the classic and learned players."""
