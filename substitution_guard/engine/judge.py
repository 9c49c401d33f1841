"""The models and weights in force, and the fusion of their opinions. A reload replaces it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..events import by_kind
from ..fusion.rules import fuser
from ..groups.base import Model, Opinion
from ..groups.group import Group
from ..profile.models import Profile
from .models import Owner

# Another group's standing doubt joins an update with this share of the update's evidence.
ECHO = 0.1


class Track:
    """One model's share of the live stream."""

    def __init__(self, voice: "Voice", model: Model[Any]) -> None:
        self.voice, self.model, self.watch = voice, model, model.watch()
        # The same for the model that replaces this one.
        self.key = voice.name, model.kinds
        self.start_sampling()

    def start_sampling(self) -> None:
        self.sampler = self.model.sampler()


@dataclass
class Voice:
    """One group's place in the fusion."""

    group: Group
    weight: float
    opinion: Opinion | None = None
    spoke_at: float = -math.inf
    abstains: str = "no input yet"
    # Its weight in the latest fusion.
    share: float = 0.0
    # The kind of error that its latest sample caused.
    fault: str | None = None

    def __post_init__(self) -> None:
        self.name, self.rank = self.group.spec.name, self.group.spec.rank
        self.tracks = [Track(self, model) for model in self.group.models]
        self.latest = self.tracks[0]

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
        self.fused: float | None = None

    def has_mature(self, least_rank: int = 0) -> bool:
        return any(v.rank >= least_rank and v.group.progress >= 1 for v in self.voices.values())

    def standing(self, t: float) -> list[Opinion]:
        voices = self.voices.values()
        return [voice.opinion for voice in voices if voice.opinion and voice.standing(t)]

    def forget_opinions(self) -> None:
        self.fused = None
        for voice in self.voices.values():
            voice.opinion, voice.share, voice.abstains = None, 0.0, "no input yet"

    def fuse(self, speaker: Voice, opinion: Opinion, t: float) -> float:
        """Return the step in doubt. Trust counts once, when it is new; doubt also echoes."""
        heard, shares = [], []
        for voice in self.voices.values():
            voice.share = 0.0
            standing = voice.opinion and voice.standing(t)
            if standing is not None and (voice is speaker or standing.u < 0.5):
                voice.share = voice.weight * opinion.evidence * (1 if voice is speaker else ECHO)
                heard.append(standing.u)
                shares.append(voice.share)
        self.fused = self._rule(heard, shares)
        step = sum(shares) * (1 - 2 * self.fused)
        if len(heard) == 1:
            return step
        # Under some rules a mild doubt would water down a grave one.
        return max(step, speaker.share * (1 - 2 * self._rule([opinion.u], [1.0])))
