"""A diagram as an SVG file that stands alone."""

import math
from xml.sax.saxutils import escape

from pipeline.hex.board.diagram import Cell, Diagram

_RADIUS = 24
_HALF = _RADIUS * math.sqrt(3) / 2  # from a cell's centre to its side
_BAND = 1.4 * _RADIUS  # from a row's centres to the far side of its edge
_RED, _BLUE, _CELL, _LINE = "#cf4520", "#1f6fb8", "#f3ead6", "#8c8370"
_CORNERS = [(_RADIUS * math.sin(i * math.pi / 3), _RADIUS * math.cos(i * math.pi / 3)) for i in range(6)]
_DIAMOND = [(0, -16), (16, 0), (0, 16), (-16, 0)]


def diagram_svg(diagram: Diagram) -> str:
    shapes = []
    for row, side in [(0, -1)] * diagram.top + [(len(diagram.rows) - 1, 1)] * diagram.bottom:
        centres = [_centre(cell) for cell in diagram.cells if cell[0] == row]
        (left, y), (right, _) = centres[0], centres[-1]
        band = [(left - _HALF, 0.0), (right + _HALF, 0.0), (right + _HALF, side * _BAND), (left - _HALF, side * _BAND)]
        shapes.append(_polygon(0, y, band, f'fill="{_RED}"'))
    for cell, symbol in diagram.cells.items():
        x, y = _centre(cell)
        shapes.append(_polygon(x, y, _CORNERS, f'fill="{_CELL}" stroke="{_LINE}"'))
        if symbol == "X":
            shapes.append(_polygon(x, y, _DIAMOND, f'fill="{_BLUE}"'))
        elif symbol != ".":
            shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="15" fill="{_RED}"/>')
        if symbol in "AV":
            shapes.append(f'<text x="{x:.1f}" y="{y + 6:.1f}" fill="#fff">{symbol}</text>')
    xs, margin = [_centre(cell)[0] for cell in diagram.cells], _BAND + 4
    width, height = max(xs) - min(xs) + 2 * margin, 1.5 * _RADIUS * (len(diagram.rows) - 1) + 2 * margin
    title = "".join(letter for letter in diagram.title if letter.isprintable())
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="{min(xs) - margin:.1f} {-margin:.1f} {width:.1f} {height:.1f}" '
        'font-family="sans-serif" font-size="17" font-weight="bold" text-anchor="middle">'
    )
    return "\n".join([head, f"<title>{escape(title)}</title>", *shapes, "</svg>\n"])


def _centre(cell: Cell) -> tuple[float, float]:
    return (2 * cell[1] + cell[0]) * _HALF, 1.5 * _RADIUS * cell[0]


def _polygon(x: float, y: float, offsets: list[tuple[float, float]] | list[tuple[int, int]], style: str) -> str:
    points = " ".join(f"{x + dx:.1f},{y + dy:.1f}" for dx, dy in offsets)
    return f'<polygon points="{points}" {style}/>'
