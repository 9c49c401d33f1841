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
    """One model's queue. Samples are pooled as they wait, so that their order is lost."""

    def __init__(self, model: Model[Sample]) -> None:
        self.model = model
        self._count = 0
        self._queue: deque[_Waiting[Sample]] = deque()

    def add(self, sample: Sample) -> list[Sample]:
        """Return those that have now waited long enough."""
        self._count += 1
        queue, probation = self._queue, self.model.probation
        has_room = queue and queue[-1].first > self._count - probation / 2
        if has_room and (pooled := self.model.pool(queue[-1].sample, sample)) is not None:
            queue[-1] = _Waiting(pooled, queue[-1].first, self._count)
        else:
            queue.append(_Waiting(sample, self._count, self._count))
        released = []
        while self._count - queue[0].last >= probation:
            released.append(queue.popleft().sample)
        return released

    def samples(self) -> list[Sample]:
        return [waiting.sample for waiting in self._queue]
