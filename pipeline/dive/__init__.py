"""DIVE: settings, players, tables, replays, statistics and training."""
