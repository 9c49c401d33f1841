"""What the engine needs from a tripwire."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from ...events import Event
from ...profile.models import PolicySettings
from ..causes import Cause


class Tripwire(ABC):
    kinds: ClassVar[tuple[type[Event], ...]]
    # Whether the owner may trip it by mistake, and so needs a PIN or a mature model first.
    is_fallible: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def is_set(settings: PolicySettings) -> bool: ...

    @abstractmethod
    def observe(self, event: Any, settings: PolicySettings, idle: float, /) -> Cause | None:
        """Take an event of its kinds, `idle` seconds after the last use. Return any alarm."""
