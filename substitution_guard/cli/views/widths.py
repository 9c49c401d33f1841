"""Text as wide as a terminal draws it: two columns for 漢, and none for an accent."""

import textwrap
from typing import Any

from rich.cells import cell_len


def fitted(text: str, width: int) -> str:
    """Pad it, or keep the end of what is too long: a file's name, or its line."""
    if cell_len(text) > width:
        text = text[-width:]
        while cell_len(text) > width - 3:
            text = text[1:]
        text = f"...{text}"
    return text + " " * (width - cell_len(text))


def wrap(text: str, width: int, **options: Any) -> list[str]:
    """textwrap counts characters, so it is given ever fewer until its lines fit."""
    for letters in range(width, max(0, width // 2 - 1), -1):
        lines = textwrap.wrap(text, letters, break_on_hyphens=False, **options)
        if all(cell_len(line) <= max(width, len(line)) for line in lines):
            break
    return lines
