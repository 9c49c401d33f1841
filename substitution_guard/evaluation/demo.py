"""A generated owner, and then a generated intruder, through the real engine and policy."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..engine.causes import AlarmRecord
from ..engine.drill import Drill
from ..engine.models import Owner
from ..groups.typing.generated import Typist
from ..profile.models import Profile

OWNER = Typist(1, hold=0.085, gap=0.15)
INTRUDER = Typist(2, hold=0.11, gap=0.18)
TAUGHT_KEYS = 6000
OWNERS_KEYS = 600
MOST_INTRUDERS_KEYS = 1000


@dataclass(frozen=True)
class Step:
    """The confidence after a score, and how many keys this person has typed."""

    who: str
    keys: int
    confidence: float
    alarm: AlarmRecord | None


def play(profile: Profile) -> Iterator[Step]:
    """Stop at the intruder's first alarm."""
    owner = Owner(b"", {})
    owner.enroll([owner.sample(OWNER.events(TAUGHT_KEYS))])
    owner.train(profile)
    drill = Drill(owner, profile, math.inf)
    own = OWNER.events(OWNERS_KEYS, sitting=1)
    intruding = INTRUDER.events(MOST_INTRUDERS_KEYS, start=own[-1].t + 20)
    scored_at, alarms = -math.inf, 0
    for who, events in (("owner", own), ("intruder", intruding)):
        keys = 0
        for event in events:
            keys += event.down
            drill.observe(event)
            spoke_at = max((v.spoke_at for v in drill.engine.voices.values()), default=scored_at)
            if spoke_at == scored_at:
                continue
            scored_at, raised = spoke_at, drill.describe(0)["alarms"][alarms:]
            if not raised:
                yield Step(who, keys, drill.engine.confidence, None)
                continue
            alarms += 1
            yield Step(who, keys, raised[0]["confidence"], raised[0])
            if who == "intruder":
                return
