"""Which samples are learnt, as whose, and when. It outlives any profile and any model."""

from collections.abc import Callable, Sequence
from typing import Any

from ..classifiers.arrays import Arrays
from .judge import Track
from .models import Owner
from .people import ACCEPTED, OWNER, PEOPLE
from .quarantine import Quarantine

# With this much doubt nothing is learnt, and what was waiting is dropped.
TRUSTED_DOUBT = 2.5

# The models that a visit has taught, as they were before it, by their name in the store.
Lessons = dict[str, Arrays]


class Learner:
    def __init__(
        self, owner: Owner, is_on: bool, on_fault: Callable[[Track, Exception], None]
    ) -> None:
        # If it is off, only accepted hands are learnt, and those are never stored.
        self._owner, self.is_on, self._on_fault = owner, is_on, on_fault
        # By whose they seem to be, and the track's key.
        self._waiting: dict[tuple[str, object], Quarantine[Any]] = {}
        # The models that have learnt something since a caller last cleared this.
        self.changed: set[str] = set()
        # Samples taken meanwhile are dropped, and no proof brings them back.
        self.is_shut = False
        # Since the owner was last known for sure by their typing, or the sitting began.
        self.lessons: Lessons = {}

    def serve(self, owner: Owner, tracks: Sequence[Track]) -> None:
        """What waited for a model waits for its successor, unless that has forgotten something."""
        self._owner, earlier, self._waiting = owner, self._waiting, {}
        for track in tracks:
            for who, new in track.models.items():
                if waiting := earlier.get((who, track.key)):
                    old, waiting.model = waiting.model, new
                    if new.progress >= old.progress and old.devices() <= new.devices():
                        self._waiting[who, track.key] = waiting

    def queue(self, who: str, track: Track, sample: object) -> None:
        if not self.is_on:
            return
        if (who, track.key) not in self._waiting:
            self._waiting[who, track.key] = Quarantine(track.models[who])
        self.learn(who, track, self._waiting[who, track.key].add(sample))

    def drop(self, whose: str | None = None) -> None:
        """By default, everybody's."""
        self._waiting = {k: one for k, one in self._waiting.items() if whose not in (None, k[0])}

    def learn(self, who: str, track: Track, samples: Sequence[Any]) -> None:
        if not (samples and (self.is_on or who == ACCEPTED)):
            return
        if who != ACCEPTED:
            self.will_change(track.voice.name if who == OWNER else PEOPLE)
        try:
            for sample in samples:
                track.models[who].learn(sample)
        except Exception as error:
            self._on_fault(track, error)

    def will_change(self, name: str) -> None:
        self.changed.add(name)
        if name not in self.lessons:
            self.lessons[name] = {key: a.copy() for key, a in self._owner.dump(name).items()}
