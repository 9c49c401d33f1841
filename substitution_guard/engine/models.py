"""Everything that has been learnt about the owner, and the two uses of it that need no policy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..classifiers.arrays import Arrays
from ..events import Event, by_kind
from ..fusion.rules import fuser
from ..groups.calibration import Opinion
from ..groups.catalogue import GROUPS
from ..groups.ensembles import Configurable, train
from ..groups.group import Group
from ..timeline import Timeline
from .people import PEOPLE, People, Person

if TYPE_CHECKING:  # A command that only lists the models need not load pydantic.
    from ..profile.models import Profile


@dataclass(frozen=True)
class Sampled:
    """A trace, cut into samples: for each group, a list for each of its models."""

    start: float
    samples: dict[str, list[list[Any]]]


@dataclass(frozen=True)
class Verdict:
    """`score` runs from 0 to 1, higher being more like the owner; None if no group could say."""

    score: float | None
    groups: dict[str, Opinion]


class Owner:
    def __init__(
        self, secret: bytes, stored: Mapping[str, Arrays], priors: Mapping[type, object] = {}
    ) -> None:
        """Build every group from its stored arrays, or empty if it has none."""
        self.secret = secret
        self._priors = priors
        self.groups = {name: self._make(name, stored.get(name)) for name in GROUPS}
        self.people = People(self._make, stored.get(PEOPLE))

    def _make(self, name: str, stored: Arrays | None) -> Group:
        return Group(GROUPS[name], self.secret, stored, self._priors)

    def dump(self, name: str) -> Arrays:
        """Return what is stored under this name: a group's, or `PEOPLE`."""
        return self.people.dump() if name == PEOPLE else self.groups[name].dump()

    def restore(self, name: str, stored: Arrays | None) -> None:
        if name == PEOPLE:
            self.people = People(self._make, stored)
        else:
            self.groups[name] = self._make(name, stored)

    @property
    def configurable(self) -> dict[str, Configurable[Any]]:
        return {name: g.configurable for name, g in self.groups.items() if g.configurable}

    def choose(self, profile: "Profile") -> None:
        """Take up the profile's members and combiners. Any training is left to the caller."""
        for name, group in self.configurable.items():
            settings = getattr(profile.groups, name)
            group.choose(settings.members, settings.combiner)

    def train(self, profile: "Profile") -> None:
        """Take up the profile's choices, and do here and now any training that they need."""
        self.choose(profile)
        for group in self.configurable.values():
            if (job := group.training_job()) is not None:
                group.install(train(job))

    def devices(self) -> list[str]:
        return sorted({device for group in self._everybodys() for device in group.devices()})

    def forget_device(self, device: str) -> None:
        for group in self._everybodys():
            for model in group.models:
                model.forget_device(device)

    def forget_of_people(self, name: str) -> None:
        """Delete what this group has learnt of the others."""
        for person in self.people.values():
            if name in person.groups:
                person.groups[name] = self._make(name, None)

    def _everybodys(self) -> list[Group]:
        others = (group for person in self.people.values() for group in person.groups.values())
        return [*self.groups.values(), *others]

    def sample(self, events: Iterable[Event]) -> Sampled:
        samples: dict[str, list[list[Any]]] = {
            name: [[] for _ in group.models] for name, group in self.groups.items()
        }
        cutters = [
            (model.kinds, (model.sampler(), own))
            for name, group in self.groups.items()
            for model, own in zip(group.models, samples[name], strict=True)
        ]
        wanting = by_kind(cutters)
        start = None
        for event in map(Timeline().place, events):
            start = event.t if start is None else start
            for sampler, own in wanting.get(type(event), ()):
                if (sample := sampler.push(event)) is not None:
                    own.append(sample)
        for _, (sampler, own) in cutters:
            if (sample := sampler.flush()) is not None:
                own.append(sample)
        return Sampled(start or 0.0, samples)

    def enroll(self, traces: Iterable[Sampled], person: Person | None = None) -> None:
        """Learn the traces as the owner's or that person's, oldest first."""
        for trace in sorted(traces, key=lambda trace: trace.start):
            for name, group in (person or self).groups.items():
                for model, own in zip(group.models, trace.samples[name], strict=True):
                    for sample in own:
                        model.learn(sample)

    def score(self, trace: Sampled, profile: "Profile") -> Verdict:
        weights = profile.weights()
        opinions = {}
        for name, samples in trace.samples.items():
            if name in weights and (opinion := self.groups[name].score(samples)):
                opinions[name] = opinion
        if not opinions:
            return Verdict(None, {})
        # A familiar setting is no argument once there is behaviour to go by.
        personal = any(GROUPS[name].rank for name in opinions)
        heard = {
            name: opinion
            for name, opinion in opinions.items()
            if not (personal and not GROUPS[name].rank and opinion.u > 0.5)
        }
        shares = [weights[name] * opinion.evidence for name, opinion in heard.items()]
        fuse = fuser(profile.fuser)
        return Verdict(fuse([opinion.u for opinion in heard.values()], shares), opinions)
