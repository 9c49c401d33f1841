"""Samples wait here until it is clear whose they were, so that an intruder is never learnt."""

from collections import deque
from dataclasses import dataclass
from typing import Generic

from ..groups.base import Model, Sample


@dataclass(slots=True)
class _Waiting(Generic[Sample]):
    sample: Sample
    # The numbers of the first and last samples pooled in it.
    first: int
    last: int


class Quarantine(Generic[Sample]):
    """One model's queue. Methods that release samples return them, to be learnt."""

    def __init__(self, model: Model[Sample]) -> None:
        self.model = model
        self._count = 0
        self._on_probation: deque[_Waiting[Sample]] = deque()
        # Samples up to this number are from before a long gap.
        self._sitting_began = 0
        # Confidence fell after these, so only a passed challenge can release them.
        self._doubted: deque[_Waiting[Sample]] = deque(maxlen=2 * model.probation)

    def add(self, sample: Sample, trusted: bool) -> list[Sample]:
        self._count += 1
        queue = self._on_probation if trusted else self._doubted
        probation = self.model.probation
        oldest = max(self._count - probation / 2, self._sitting_began)
        has_room = queue and queue[-1].first > oldest
        if has_room and (pooled := self.model.pool(queue[-1].sample, sample)) is not None:
            queue[-1] = _Waiting(pooled, queue[-1].first, self._count)
        else:
            queue.append(_Waiting(sample, self._count, self._count))
        released = []
        while self._on_probation and self._count - self._on_probation[0].last >= probation:
            released.append(self._on_probation.popleft().sample)
        return released

    def doubt_all(self) -> None:
        # Whoever answers a challenge now cannot speak for an earlier sitting.
        self._doubted.extend(w for w in self._on_probation if w.first > self._sitting_began)
        self._on_probation.clear()

    def drop_doubted(self) -> None:
        self._doubted.clear()

    def end_sitting(self) -> None:
        self._sitting_began = self._count
        self.drop_doubted()

    def release_all(self) -> list[Sample]:
        self.doubt_all()
        released = [waiting.sample for waiting in self._doubted]
        self.drop_doubted()
        return released
