"""The files that ship inside the package. A checkout has a link to each folder at its top."""

from importlib.resources import files
from pathlib import Path


def shipped(folder: str) -> Path:
    """Return profiles/, sensors/ or systemd/ as a path, since other programs read them too."""
    return Path(str(files("substitution_guard") / folder))
