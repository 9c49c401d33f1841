"""Text laid out for a terminal. rich's Console would make `status` take half as long again."""

import os
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from .widths import fitted, wrap
from .wording import printable

WIDTH = 80
_LEVELS = "▁▂▃▄▅▆▇█"
_COLOURS = {"red": "\x1b[31m", "green": "\x1b[32m", "yellow": "\x1b[33m"}
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"


def wrapped(text: str, margin: str = "") -> list[str]:
    """Fit any text to the width, beside `margin` and then under itself."""
    indent = cell_len(margin)
    text, room = printable(text), WIDTH - indent
    lines = [text] if max(len(text), cell_len(text)) <= room else wrap(text, room) or [""]
    return [(margin + lines[0]).rstrip(), *(" " * indent + line for line in lines[1:])]


def labelled(rows: Iterable[tuple[str, str]]) -> list[str]:
    return [line for label, value in rows for line in wrapped(value, f"{printable(label):<11}: ")]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Align the columns. The last takes the room that is left, and wraps."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    aligned = list(zip(*cells, strict=True))[:-1]
    widths = [min(max(map(cell_len, column)), WIDTH // 3 + 1) for column in aligned]
    lines = []
    for *first, last in cells:
        parts = zip(first, widths, strict=True)
        lines += wrapped(last, "".join(f"{fitted(cell, width)}  " for cell, width in parts))
    return [styled(lines[0], bold=True), *lines[1:]]


def styled(text: str, colour: str | None = None, bold: bool = False) -> str:
    wanted = is_live_terminal() and not os.environ.get("NO_COLOR")
    return f"{_COLOURS[colour] if colour else ''}{_BOLD * bold}{text}{_PLAIN}" if wanted else text


def is_live_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def sparkline(confidences: Iterable[float]) -> str:
    return "".join(_LEVELS[min(int(c * len(_LEVELS)), len(_LEVELS) - 1)] for c in confidences)


def gauge(confidence: float, threshold: float, width: int = 20) -> str:
    """Draw the confidence as a bar, with a mark at the threshold."""
    cells = list(("█" * round(confidence * width)).ljust(width, "·"))
    cells[min(int(threshold * width), width - 1)] = "|"
    return "".join(cells)


def unstyled(text: str) -> str:
    for code in (*_COLOURS.values(), _BOLD, _PLAIN):
        text = text.replace(code, "")
    return text
