"""The solver as a GTP engine, for HexGui and for benzene's regression files."""
