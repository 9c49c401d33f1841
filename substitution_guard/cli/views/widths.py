"""Text as wide as a terminal draws it: two columns for 漢, and none for an accent."""

import unicodedata
from typing import Any

# Korean vowels and final consonants, which join the letter before them.
_JOINING = range(0x1160, 0x1200)


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def fitted(text: str, width: int) -> str:
    """Pad it, or keep the end of what is too long: a file's name, or its line."""
    if columns(text) > width:
        text = text[-width:]
        while columns(text) > width - 3:
            text = text[1:]
        text = f"...{text}"
    return text + " " * (width - columns(text))


def wrap(text: str, width: int, **options: Any) -> list[str]:
    """textwrap counts characters, so it is given ever fewer until its lines fit."""
    import textwrap  # Slow to load, and `status` seldom needs it.

    for letters in range(width, max(0, width // 2 - 1), -1):
        lines = textwrap.wrap(text, letters, break_on_hyphens=False, **options)
        if all(columns(line) <= max(width, len(line)) for line in lines):
            break
    return lines


def _columns_of(letter: str) -> int:
    if unicodedata.category(letter) in ("Mn", "Me") or ord(letter) in _JOINING:
        return 0
    return 2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1
