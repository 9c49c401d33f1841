"""The icons: a coloured shield with a white mark, which needs no theme and suits any panel.

Points are complex numbers on a grid of 16, with y downward.
"""

from functools import cache
from itertools import pairwise

GRID, PEN = 16, 1.8
# GNOME's, Plasma's, and one to scale down for the rest.
SIZES = (16, 22, 48)

_RIGHT_SIDE = (14.5 + 2.5j, 14.5 + 8j, 13.7 + 10.7j, 11.6 + 13.4j)
# Convex, and clockwise.
_SHIELD = (8 + 0.4j, *_RIGHT_SIDE, 8 + 15.7j, *(GRID - p.conjugate() for p in _RIGHT_SIDE[::-1]))
_GREEN, _BLUE, _AMBER, _RED, _GREY = "26a269", "3584e4", "c87800", "e01b24", "77767b"
_QUERY = (6 + 5.2j, 6.8 + 4.1j, 8.2 + 3.8j, 9.6 + 4.3j, 10 + 5.6j, 9.3 + 6.7j, 8 + 7.6j, 8 + 8.4j)
_HEAD = (8 + 4.2j, 8.9 + 4.7j, 8.9 + 5.6j, 8 + 6.1j, 7.1 + 5.6j, 7.1 + 4.7j, 8 + 4.2j, 8 + 6j)
_DOTS: list[tuple[complex, ...]] = [(x + 7.5j, x + 7.5j) for x in (4.8, 8, 11.2)]

# Each has a colour, and the strokes of its mark. No two differ in colour alone.
ICONS: dict[str, tuple[str, list[tuple[complex, ...]]]] = {
    "learning": (_BLUE, _DOTS),
    # Beneath the dots, a bar grows with each quarter that is done.
    **{f"learning-{n}": (_BLUE, [*_DOTS, (5.6 + 10.6j, 5.6 + 1.6 * n + 10.6j)]) for n in range(4)},
    "guarding": (_GREEN, [(4.8 + 7.8j, 7.1 + 10.1j, 11.3 + 5.2j)]),
    "unverified": (_BLUE, [_QUERY, (8 + 11.4j, 8 + 11.4j)]),
    "paused": (_AMBER, [(6.2 + 5j, 6.2 + 10.2j), (9.8 + 5j, 9.8 + 10.2j)]),
    "guest": (_AMBER, [_HEAD, (5.6 + 10.5j, 6.6 + 9.2j, 9.4 + 9.2j, 10.4 + 10.5j, 5.6 + 10.5j)]),
    "challenging": (_RED, [(8 + 4j, 8 + 8.4j), (8 + 11.4j, 8 + 11.4j)]),
    "trouble": (_RED, [(5.5 + 5j, 10.5 + 10j), (10.5 + 5j, 5.5 + 10j)]),
    "off": (_GREY, [(5 + 7.5j, 11 + 7.5j)]),
}


def svg(name: str) -> str:
    colour, strokes = ICONS[name]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{GRID}" height="{GRID}">'
        f'<path d="{_path(_SHIELD)}Z" fill="#{colour}"/>'
        f'<path d="{"".join(map(_path, strokes))}" fill="none" stroke="#fff" '
        f'stroke-width="{PEN}" stroke-linecap="round" stroke-linejoin="round"/></svg>\n'
    )


@cache
def pixels(name: str, size: int) -> bytes:
    """Return rows of ARGB, the one form that every tray takes."""
    colour, strokes = ICONS[name]
    channels = bytes.fromhex(colour)
    edges = [(a, (b - a) / abs(b - a)) for a, b in pairwise((*_SHIELD, _SHIELD[0]))]
    lines = [line for stroke in strokes for line in pairwise(stroke)]
    image, scale = bytearray(), size / GRID
    for number in range(size * size):
        point = complex(number % size + 0.5, number // size + 0.5) / scale
        shield = _coverage(scale * min(((point - start) / way).imag for start, way in edges))
        from_mark = min(_distance(point, *line) for line in lines)
        mark = _coverage(scale * (PEN / 2 - from_mark))
        image.append(round(255 * shield))
        image.extend(round(channel + mark * (255 - channel)) for channel in channels)
    return bytes(image)


def _path(points: tuple[complex, ...]) -> str:
    return "M" + "L".join(f"{point.real:g} {point.imag:g}" for point in points)


def _coverage(depth: float) -> float:
    """Return how much of a pixel is inside a shape, if its centre lies so many pixels deep."""
    return min(1.0, max(0.0, 0.5 + depth))


def _distance(point: complex, start: complex, end: complex) -> float:
    along = 0.0 if start == end else min(1.0, max(0.0, ((point - start) / (end - start)).real))
    return abs(point - start - along * (end - start))
