"""The commands: each parses its arguments, calls the pipeline and prints."""
