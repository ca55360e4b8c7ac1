"""Hex's diagrams and proofs."""

from pipeline.hex.board.diagram import Diagram

__all__ = ["Diagram"]
