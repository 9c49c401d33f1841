"""`guardctl`."""

from ..platforms.host.garbage import lasting

with lasting():
    from .group import guardctl as main

__all__ = ["main"]
