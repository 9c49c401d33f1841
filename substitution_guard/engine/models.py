"""Everything that has been learnt about the owner, and the two uses of it that need no policy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..events import Event
from ..fusion.rules import fuser
from ..groups.apps.model import AppsGroup
from ..groups.base import Arrays, Group, Opinion, VectorGroup
from ..groups.ensembles import Configurable, train
from ..groups.joined import Joined
from ..groups.mobility.model import MobilityGroup
from ..groups.pointer.model import PointerGroup
from ..groups.typing.keys import TypingGroup
from ..groups.typing.taps import TapGroup
from .profile import Profile

GROUPS: tuple[type[Group[Any]], ...] = (
    TypingGroup,
    TapGroup,
    PointerGroup,
    AppsGroup,
    MobilityGroup,
)


@dataclass(frozen=True)
class Sampled:
    """A trace, cut into each group's samples."""

    start: float
    samples: dict[str, list[Any]]


@dataclass(frozen=True)
class Verdict:
    """`score` runs from 0 to 1, higher being more like the owner; None if no group could say."""

    score: float | None
    groups: dict[str, Opinion]


class Owner:
    def __init__(
        self, groups: Iterable[Group[Any]], stored: Mapping[str, Arrays] | None = None
    ) -> None:
        self.groups: dict[str, Group[Any]] = {}
        self.configurable: dict[str, Configurable[Any]] = {}
        for group in groups:
            name = group.name
            if isinstance(group, VectorGroup):
                group = self.configurable[name] = Configurable(group, (stored or {}).get(name))
            self.groups[name] = Joined([self.groups[name], group]) if name in self.groups else group

    @classmethod
    def restore(cls, secret: bytes, stored: Mapping[str, Arrays]) -> Self:
        """Build every group from its stored arrays, or empty if it has none."""
        return cls((group(secret, stored.get(group.name)) for group in GROUPS), stored)

    def choose(self, profile: Profile) -> None:
        """Take up the profile's members and combiners. Any training is left to the caller."""
        for name, group in self.configurable.items():
            settings = getattr(profile.groups, name)
            group.choose(settings.members, settings.combiner)

    def train(self, profile: Profile) -> None:
        """Take up the profile's choices, and do here and now any training that they need."""
        self.choose(profile)
        for group in self.configurable.values():
            if (job := group.training_job()) is not None:
                group.install(train(job))

    def devices(self) -> list[str]:
        return sorted({device for group in self.groups.values() for device in group.devices()})

    def forget_device(self, device: str) -> None:
        for group in self.groups.values():
            group.forget_device(device)

    def sample(self, events: Iterable[Event]) -> Sampled:
        samplers = {name: group.sampler() for name, group in self.groups.items()}
        names = {kind: name for name, group in self.groups.items() for kind in group.kinds}
        samples: dict[str, list[Any]] = {name: [] for name in samplers}
        start = None
        for event in events:
            start = event.t if start is None else start
            name = names.get(type(event))
            if name is not None and (sample := samplers[name].push(event)) is not None:
                samples[name].append(sample)
        for name, sampler in samplers.items():
            if (sample := sampler.flush()) is not None:
                samples[name].append(sample)
        return Sampled(start or 0.0, samples)

    def enroll(self, traces: Iterable[Sampled]) -> None:
        """Learn the traces as the owner's, oldest first."""
        for trace in sorted(traces, key=lambda trace: trace.start):
            for name, samples in trace.samples.items():
                for sample in samples:
                    self.groups[name].learn(sample)

    def score(self, trace: Sampled, profile: Profile) -> Verdict:
        weights = profile.weights()
        opinions = {}
        for name, samples in trace.samples.items():
            if name in weights and samples and (opinion := self.groups[name].score(samples)):
                opinions[name] = opinion
        if not opinions:
            return Verdict(None, {})
        # A familiar setting is no argument once there is behaviour to go by.
        personal = any(not self.groups[name].is_context for name in opinions)
        heard = {
            name: opinion
            for name, opinion in opinions.items()
            if not (personal and self.groups[name].is_context and opinion.u > 0.5)
        }
        shares = [weights[name] * opinion.evidence for name, opinion in heard.items()]
        fuse = fuser(profile.fuser)
        return Verdict(fuse([opinion.u for opinion in heard.values()], shares), opinions)
