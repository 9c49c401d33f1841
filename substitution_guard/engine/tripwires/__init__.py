"""Things that raise an alarm by happening at all, and so need no model of the owner."""

from .base import Tripwire
from .injection import Injection
from .left_behind import LeftBehind
from .snatch import Snatch
from .tether import Tether

TRIPWIRES: tuple[type[Tripwire], ...] = (Injection, Tether, LeftBehind, Snatch)
