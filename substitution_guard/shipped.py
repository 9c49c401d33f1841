"""The files that ship inside the package. A checkout has each folder at its top too."""

from importlib.resources import files
from pathlib import Path


def shipped(folder: str) -> Path:
    """Return docs/, profiles/, sensors/ or systemd/ as a path, since other programs read them."""
    return Path(str(files("substitution_guard") / folder))
