"""The Hex search. Start at `memory` for the data, and at `search` for the method."""
