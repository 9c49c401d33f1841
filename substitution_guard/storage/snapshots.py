"""The models as they were on a few earlier days, so that learning can be undone."""

import time
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ..durations import spoken
from ..errors import GuardError
from .atomic import write_atomically
from .bundle import from_bundle, to_bundle
from .moments import LONGEST_BELIEVED
from .store import Store

DAY = 86_400
MOST = 6


class Snapshots:
    def __init__(self, store: Store) -> None:
        self._store = store

    def times(self) -> list[int]:
        """Oldest first."""
        stamps = (path.stem.rpartition("-")[2] for path in self._paths())
        return sorted(int(stamp) for stamp in stamps if stamp.isdecimal())

    def take_if_due(self) -> None:
        """Call it before models are written. A disk that refuses is no reason not to try those."""
        now = int(time.time())
        with suppress(GuardError, OSError):
            times = self.times()
            if any(abs(now - t) < DAY for t in times) or not (stored := self._store.read()).models:
                return
            write_atomically(self._path(now), to_bundle(stored))
            for t in surplus(times, now):
                self._path(t).unlink()

    def read(self, ago: float) -> tuple[int, bytes]:
        """Return the time and the bundle of the latest that is at least this old."""
        if not (old_enough := [t for t in self.times() if t <= time.time() - ago]):
            raise GuardError(f"no snapshot is as old as {spoken(ago)}; `guardctl undo` lists them")
        return old_enough[-1], self._path(old_enough[-1]).read_bytes()

    def restore(self, t: int) -> None:
        """What it replaces becomes the latest snapshot, so that this can be undone too."""
        if t not in (times := self.times()):
            raise GuardError("that snapshot has just gone; try again")
        earlier, present = from_bundle(self._path(t).read_bytes()), self._store.read()
        # Within one second they would have the same name, so the earlier moves back.
        if (now := int(time.time())) in times:
            free = next(stamp for stamp in range(now, 0, -1) if stamp not in times)
            for stamp in range(free, now):
                self._path(stamp + 1).rename(self._path(stamp))
        write_atomically(self._path(now), to_bundle(present))
        if not self._store.replace_models(replace(earlier, generation=present.generation)):
            raise GuardError("the stored models have just changed; try again")

    def erase(self) -> None:
        for path in self._paths():
            path.unlink()

    def _paths(self) -> list[Path]:
        """With any draft that a kill has left."""
        return list(self._store.path.parent.glob(f"*{self._store.path.stem}.snapshot-*"))

    def _path(self, stamp: int) -> Path:
        return self._store.path.with_suffix(f".snapshot-{stamp}.zip")


def surplus(times: list[int], now: int) -> list[int]:
    """Return those to drop once one has been taken `now`, which may be the wrong time."""
    kept = [*(t for t in times if t < now), now]
    has_leapt = len(kept) > 1 and now - kept[-2] > LONGEST_BELIEVED
    while len(kept) > MOST + has_leapt:
        kept.remove(least_missed(kept))
    # Either these are misdated or the clock is behind, so they are only kept within bounds.
    kept += [t for t in times if t > now][: MOST + 1]
    return [t for t in times if t not in kept]


def least_missed(times: list[int]) -> int:
    """Return the one to drop, so that the rest lie ever further apart, over about a month."""
    if times[-1] - times[1] >= 21 * DAY:
        return times[0]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    inner = range(1, len(times) - 1)
    return times[min(inner, key=lambda n: (gaps[n - 1] + gaps[n]) / (times[-1] - times[n] + DAY))]
