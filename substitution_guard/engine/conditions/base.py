"""What a profile and the engine need from a rule's condition."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from ...events import Event
from ...groups.calibration import Opinion


class Facts(NamedTuple):
    # Those of the groups that stand now.
    opinions: Sequence[Opinion] = ()
    has_pin: bool = False


class Condition(ABC):
    # Its key in a `Rule`.
    key: ClassVar[str]
    kinds: ClassVar[tuple[type[Event], ...]] = ()

    def observe(self, event: Any) -> None:  # noqa: B027
        """Take an event of one of its kinds. They come even while nothing else is read."""

    @abstractmethod
    def holds(self, wanted: Any, facts: Facts) -> bool:
        """`wanted` is the rule's value."""
