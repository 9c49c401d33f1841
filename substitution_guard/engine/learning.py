"""Which samples are learnt, and when. It outlives any profile and any model."""

from collections.abc import Callable, Sequence
from typing import Any

from .judge import Track
from .quarantine import Quarantine

# Samples stay on probation while doubt is under the first; under the second, a dip is over.
TRUSTED_DOUBT = 2.5
SETTLED_DOUBT = 0.5


class Learner:
    def __init__(self, on_fault: Callable[[Track, Exception], None]) -> None:
        self._on_fault = on_fault
        self._waiting: dict[Track, Quarantine[Any]] = {}
        # What led to the last alarm that was not passed, by its track's key.
        self._aside: dict[object, list[Any]] = {}
        # The groups that have learnt something since a caller last cleared this.
        self.changed: set[str] = set()
        # Samples taken meanwhile are dropped, and no proof brings them back.
        self.is_shut = False

    def serve(self, tracks: Sequence[Track]) -> None:
        """What waited for a model waits for its successor, unless that has forgotten something."""
        earlier = {track.key: waiting for track, waiting in self._waiting.items()}
        self._waiting = {}
        for track in tracks:
            waiting, new = earlier.get(track.key), track.model
            old = waiting.model if waiting else new
            if not waiting or new.progress < old.progress or old.devices() - new.devices():
                waiting = Quarantine(new)
                self._aside.pop(track.key, None)
            self._waiting[track], waiting.model = waiting, new

    def take(self, track: Track, sample: object, doubt: float, can_wait: bool) -> None:
        """If no mature group could speak against the sample, it `can_wait` for nothing."""
        if self.is_shut:
            return
        trusted = doubt < TRUSTED_DOUBT
        direct = trusted and not can_wait
        self.learn(track, [sample] if direct else self._waiting[track].add(sample, trusted))

    def review(self, accused: float, doubt: float) -> None:
        """Only evidence `accused`: a pause says nothing against what came before it."""
        for quarantine in self._waiting.values():
            if accused >= TRUSTED_DOUBT:
                quarantine.doubt_all()
            elif doubt < SETTLED_DOUBT:
                quarantine.drop_doubted()

    def release_all(self) -> None:
        for track, quarantine in self._waiting.items():
            self.learn(track, quarantine.release_all())

    def set_aside(self) -> None:
        self._aside = {track.key: waiting.release_all() for track, waiting in self._waiting.items()}

    def settle_aside(self, is_owners: bool) -> None:
        aside, self._aside = self._aside, {}
        for track in self._waiting if is_owners else ():
            self.learn(track, aside.get(track.key, []))

    def end_sitting(self) -> None:
        for quarantine in self._waiting.values():
            quarantine.end_sitting()

    def drop_all(self) -> None:
        self._waiting = {track: Quarantine(track.model) for track in self._waiting}

    def learn(self, track: Track, samples: list[Any]) -> None:
        if samples and track in self._waiting:
            try:
                for sample in samples:
                    track.model.learn(sample)
            except Exception as error:
                self._on_fault(track, error)
            self.changed.add(track.voice.name)
