"""Making the engine's weights from its own games."""
