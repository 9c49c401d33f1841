"""Which of the owner's things have come or gone. Pure: `now` is on a steady clock."""

from collections.abc import Mapping
from typing import NamedTuple


class Thing(NamedTuple):
    """Something that could be a companion or a tether."""

    id: str
    # Chosen by its maker or its holder, so only ever shown, and as text.
    name: str
    near: bool


class NearbyTracker:
    """A thing has left once it has been missing for `grace` seconds."""

    def __init__(self, grace: float) -> None:
        self._grace = grace
        self.near: set[str] = set()
        self._leaves_at: dict[str, float] = {}

    @property
    def due(self) -> float | None:
        """When to update again, even with no news."""
        return min(self._leaves_at.values(), default=None)

    def update(self, seen: Mapping[str, bool], now: float) -> dict[str, bool]:
        """Take whether each id is near, and return the changes.

        An id that `seen` leaves out is one of which nothing can be told. It is forgotten, and
        so has not left.
        """
        present = {one for one, is_near in seen.items() if is_near}
        missing = (self.near & seen.keys()) - present
        leaves_at = {one: self._leaves_at.get(one, now + self._grace) for one in missing}
        self._leaves_at = {one: at for one, at in leaves_at.items() if now < at}
        arrived, left = present - self.near, missing - self._leaves_at.keys()
        self.near = present | self._leaves_at.keys()
        return {one: one in arrived for one in sorted(arrived | left)}
