"""`guardctl`."""

from .group import guardctl as main

__all__ = ["main"]
