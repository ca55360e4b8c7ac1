"""The forms in which Hex players share positions: SGF, links and HexWiki's markup."""
