"""Things that raise an alarm by happening at all, and so need no model of the owner."""

from .base import Tripwire
from .injection import Injection

TRIPWIRES: tuple[type[Tripwire], ...] = (Injection,)
