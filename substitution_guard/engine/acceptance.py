"""Hands that were doubted, and that a PIN was then given for.

The owner may have given it for a visitor. So they get models of their own, for this sitting.
"""

import math
from collections import defaultdict
from dataclasses import replace

from ..groups.calibration import Opinion
from .people import ACCEPTED, MOST_TRUSTED, OWNER, People

# A few doubted keys are too few to judge by, so this much evidence after the PIN is let off.
FORMS_FROM = 15.0
# Typing with this `u` is the owner's usual, so any doubted keys before it were a visitor's.
PLAINLY = 0.9
# With a tenth of a mature model's typing it can be told from others, and holds no one password.
KEPT_FROM = 0.1


class Acceptance:
    def __init__(self, people: People) -> None:
        self.person = people.stranger()
        # When the PIN was given, unless it was only an unlock.
        self.earned_at: float | None = None
        # A back-off makes it outlast the sitting.
        self.lasts_until = -math.inf
        self._forming = FORMS_FROM
        # Whether its own models take the latest sample for theirs, or cannot tell. Only then do
        # they learn it, or whoever came next would be learnt too.
        self.believes = True
        # The evidence that it is each of the ways that were seen on earlier days.
        self._fits: dict[str, float] = defaultdict(float)

    @property
    def is_forming(self) -> bool:
        return self._forming > 0

    @property
    def is_formed(self) -> bool:
        return self.person.groups["typing"].progress >= KEPT_FROM

    def is_refuted_by(self, own: Opinion) -> bool:
        return self.is_forming and own.u > PLAINLY

    def amend(self, said: dict[str, Opinion], untrusted: set[str]) -> None:
        """Given everybody's opinion, leave those that count."""
        self.believes = ACCEPTED not in said or said[ACCEPTED].u > 0.5
        for name in untrusted & said.keys():
            self._fits[name] += said.pop(name).support
        if self.is_forming and (own := said.get(OWNER)):
            self._forming -= own.evidence
            said[ACCEPTED] = replace(own, evidence=0.0)

    def keep(self, people: People) -> str | None:
        """Once it is formed, count the day toward trusting this way of typing. Return its name."""
        if self.earned_at is None or not self.is_formed:
            return None
        earlier = [n for n, way in people.items() if self._fits[n] > 0 and not way.is_trusted]
        name = max(earlier, key=self._fits.__getitem__) if earlier else people.note(self.person)
        self.person = people[name]
        if not self.person.days or len(people.trusted) < MOST_TRUSTED:
            self.person.earn(self.earned_at)
        self.earned_at = None
        return name
