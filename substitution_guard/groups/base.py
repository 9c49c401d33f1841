"""What the engine needs from a group's models. All of it is pure: time comes from the events."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from ..classifiers.arrays import Arrays
from ..events import Event
from ..fusion.mp import modified_mp

Sample = TypeVar("Sample")


@dataclass(frozen=True, slots=True)
class Opinion:
    """What a group makes of some behaviour.

    It adds `evidence * (1 - 2 * u)` to the running doubt, which is in log odds and never
    negative. The balanced profile challenges at a doubt of 4.85.
    """

    u: float
    members: Mapping[str, float]
    evidence: float
    weights: Mapping[str, float] | None = None
    # A reason to challenge at once, whatever the confidence.
    alarm: str | None = None
    # The `u` of where the device is, from a group that knows.
    place: float = 0.5
    # The `u` without the leniency that favours the owner. None on too little input.
    plain: float | None = None

    @property
    def is_in_range(self) -> bool:
        return 0 <= self.u <= 1 and 0 <= self.evidence < math.inf

    @classmethod
    def fuse(
        cls,
        members: Mapping[str, float],
        evidence: float,
        weights: Mapping[str, float] | None = None,
        plain: float | None = None,
    ) -> Self:
        """Combine the members' `u` by modified MP."""
        shares = None if weights is None else [weights[name] for name in members]
        u = modified_mp(list(members.values()), shares)
        return cls(u, members, evidence, weights, plain=plain)


class Sampler(ABC, Generic[Sample]):
    """Cuts one stream of events into samples. They come through a `Timeline`, so in order."""

    @abstractmethod
    def push(self, event: Event) -> Sample | None:
        """Take the next event, and return the sample that it completes, if any."""

    def flush(self) -> Sample | None:
        """Return what is left when a trace ends, if that makes a sample."""
        return None

    def cut(self, trace: Iterable[Event]) -> list[Sample]:
        """Return all the samples of a whole trace."""
        return list(filter(None, [*map(self.push, trace), self.flush()]))


class Watch(ABC, Generic[Sample]):
    """Judges one live stream against a model, which it never changes."""

    # What a passed PIN has excused, such as a place or a keyboard. It is changed in place.
    vouches: Any = None

    def adopt(self, vouches: dict[object, Any], key: object) -> None:
        """Share `vouches` with earlier and later watches, so that they survive a reload."""
        self.vouches = vouches.setdefault(key, self.vouches)

    @abstractmethod
    def judge(self, sample: Sample) -> Opinion | str:
        """Return an opinion, or in a few words why there is none."""

    @abstractmethod
    def restart(self) -> None:
        """Forget the recent samples."""

    def vouch(self) -> None:
        """The owner has passed a challenge, so what has just been seen is theirs."""
        self.restart()

    def left(self) -> None:
        """The user has left, so the next hands may be anybody's."""
        self.restart()

    def unlocked(self, t: float) -> None:
        """The owner is back. That says nothing of what was seen before the lock."""
        self.restart()

    def findings(self) -> dict[str, str]:
        """Say in plain words, for each member, how the recent samples differ from the model."""
        return {}


class Model(ABC, Generic[Sample]):
    """The owner's model for one kind of behaviour, in bounded space.

    It is built from `secret`, this installation's key for hashes, and `stored`, which is None or
    the arrays of `dump`. One that has a `Prior` also takes `prior`, in place of the shipped one.
    """

    kinds: tuple[type[Event], ...]
    # Seconds after which an opinion no longer counts.
    stale_after: float
    # How many later samples must keep the confidence high before a sample is learnt.
    probation: int
    # Somebody who returns is recognised as the owner if their `plain` opinion is above this.
    recognises_above = 0.5
    # Evidence against a user who was verified, and has not left since, is scaled by this.
    against_the_verified = 1.0

    @abstractmethod
    def dump(self) -> Arrays: ...

    @property
    @abstractmethod
    def progress(self) -> float:
        """How much of what maturity needs has been learnt, from 0 to 1."""

    def devices(self) -> set[str]:
        """Return the devices that have a model of their own."""
        return set()

    def forget_device(self, device: str) -> None:
        """Delete whatever was learnt from this device."""

    @abstractmethod
    def example(self, device: str) -> Sequence[Event]:
        """Return a little generated behaviour, enough to try out a model that came from outside."""

    @abstractmethod
    def sampler(self) -> Sampler[Sample]: ...

    @abstractmethod
    def learn(self, sample: Sample) -> None:
        """Take the sample as the owner's. Samples come late, and some never come."""

    def pool(self, earlier: Sample, later: Sample) -> Sample | None:
        """Merge two waiting samples to lose their order. None if order gives nothing away."""
        return None

    @abstractmethod
    def watch(self) -> Watch[Sample]:
        """Start judging a stream. The watch abstains while the model is immature."""

    @abstractmethod
    def score(self, samples: Sequence[Sample]) -> Opinion | None:
        """Judge a whole trace on behaviour alone, with whatever has been learnt so far."""
