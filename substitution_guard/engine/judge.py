"""The models and weights in force, and the fusion of their opinions. A reload replaces it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..events import by_kind
from ..fusion.rules import fuser
from ..groups.base import Model
from ..groups.calibration import Opinion
from ..groups.group import Group
from ..profile.models import Profile
from .models import Owner
from .people import ACCEPTED, OWNER, Person


class Track:
    """One model's share of the live stream."""

    def __init__(self, voice: "Voice", model: Model[Any]) -> None:
        self.voice, self.model = voice, model
        # The owner's, and then other people's for the same events.
        self.models, self.watches = {OWNER: model}, {OWNER: model.watch()}
        # The same for the model that replaces this one.
        self.key = voice.name, model.kinds
        self.start_sampling()

    def start_sampling(self) -> None:
        self.sampler = self.model.sampler()

    def restart(self) -> None:
        for watch in self.watches.values():
            watch.restart()

    def listen_for(self, people: Mapping[str, Person]) -> None:
        earlier, self.models = self.models, {OWNER: self.model}
        watches, self.watches = self.watches, {OWNER: self.watches[OWNER]}
        place = self.voice.group.models.index(self.model)
        for name, person in people.items():
            model = self.models[name] = person.groups[self.voice.name].models[place]
            self.watches[name] = watches[name] if earlier.get(name) is model else model.watch()
            if name == ACCEPTED:
                self.watches[name].hasten()


@dataclass
class Voice:
    """One group's place in the fusion."""

    group: Group
    weight: float
    opinion: Opinion | None = None
    spoke_at: float = -math.inf
    # Of the latest opinion that had any. One that only repeats itself has none.
    evidence: float = 0.0
    abstains: str = "no input yet"
    # The kind of error that its latest sample caused.
    fault: str | None = None

    def __post_init__(self) -> None:
        self.name, self.rank = self.group.spec.name, self.group.spec.rank
        self.tracks = [Track(self, model) for model in self.group.models]
        self.latest = self.tracks[0]

    @property
    def share(self) -> float:
        """Its weight in the fusion."""
        return self.weight * self.evidence if self.opinion else 0.0

    def standing(self, t: float) -> Opinion | None:
        return self.opinion if t - self.spoke_at <= self.latest.model.stale_after else None


class Judge:
    def __init__(self, owner: Owner, profile: Profile, earlier: Mapping[str, Voice]) -> None:
        owner.choose(profile)
        self._rule = fuser(profile.fuser)
        self.voices: dict[str, Voice] = {}
        for name, weight in profile.weights().items():
            if (voice := earlier.get(name)) is None or voice.group is not owner.groups[name]:
                spoke_at = voice.spoke_at if voice else -math.inf
                voice = Voice(owner.groups[name], weight, spoke_at=spoke_at)
            self.voices[name], voice.weight = voice, weight
        self.tracks = [track for voice in self.voices.values() for track in voice.tracks]
        self.wanting = by_kind((track.model.kinds, track) for track in self.tracks)
        self.hands = [track for track in self.tracks if track.voice.rank]
        self._quick = [(t.model, least) for t in self.hands if (least := t.model.recognises_from)]

    @property
    def can_recognise(self) -> bool:
        return any(model.progress >= 1 for model, _ in self._quick)

    @property
    def may_recognise(self) -> bool:
        """Whether a young model at least might."""
        return any(model.progress >= least for model, least in self._quick)

    def has_mature(self, least_rank: int = 0) -> bool:
        return any(v.rank >= least_rank and v.group.progress >= 1 for v in self.voices.values())

    def standing(self, t: float) -> list[Opinion]:
        voices = self.voices.values()
        return [voice.opinion for voice in voices if voice.opinion and voice.standing(t)]

    def forget_opinions(self) -> None:
        for voice in self.voices.values():
            voice.opinion, voice.abstains = None, "no input yet"

    def hear(self, speaker: Voice, opinion: Opinion, t: float) -> float:
        """Return its `u` under the profile's rule, which may make a vote of it."""
        speaker.opinion, speaker.spoke_at = opinion, t
        speaker.evidence = opinion.evidence or speaker.evidence
        return self._rule([opinion.u], [1.0])

    def fused(self, t: float) -> float | None:
        """Return the `u` of the opinions that stand."""
        heard = [(one.u, v.share) for v in self.voices.values() if (one := v.standing(t))]
        return self._rule(*map(list, zip(*heard, strict=True))) if heard else None
