"""What the engine needs from a group's models. All of it is pure: time comes from the events."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar

from ..classifiers.arrays import Arrays
from ..events import Event
from .calibration import Opinion

Sample = TypeVar("Sample")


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

    # What a passed PIN has excused, such as a place. It is changed in place.
    vouches: Any = None
    is_eager = False

    def hasten(self) -> None:
        """Speak from however little has been learnt."""
        self.is_eager = True

    def adopt(self, vouches: dict[object, Any], key: object) -> None:
        """Share `vouches` with earlier and later watches, so that they survive a reload."""
        self.vouches = vouches.setdefault(key, self.vouches)

    @abstractmethod
    def judge(self, sample: Sample) -> Opinion | str:
        """Return an opinion, or in a few words why there is none."""

    @abstractmethod
    def restart(self) -> None:
        """Forget the recent samples."""

    def rest(self) -> None:
        """A pause has begun."""
        self.restart()

    def vouch(self) -> None:
        """The owner has passed a challenge, so the setting that has just been seen is theirs."""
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
    # The progress from which it speaks, if it can tell the owner in a few words or clicks.
    recognises_from: float | None = None

    @abstractmethod
    def dump(self) -> Arrays: ...

    @property
    @abstractmethod
    def progress(self) -> float:
        """How much of what maturity needs has been learnt, from 0 to 1."""

    def devices(self) -> set[str]:
        """Return the devices that have a model of their own."""
        return set()

    def is_new(self, device: str) -> bool:
        """Whether it knows the owner, but has never seen this device."""
        return False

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
        """Start judging a stream. The watch abstains until the model knows something."""

    @abstractmethod
    def score(self, samples: Sequence[Sample]) -> Opinion | None:
        """Judge a whole trace on behaviour alone, with whatever has been learnt so far."""
