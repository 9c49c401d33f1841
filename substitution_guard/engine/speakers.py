"""Which of the trusted people is at the controls. With only the owner, it is always they."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

from ..groups.calibration import Opinion
from ..groups.spec import GroupSpec
from .belief import VERIFIED_BELOW
from .people import OWNER

# Enough to rule somebody out, and little enough that a sentence of theirs brings them back.
MOST_DOUBT = 6.0


def handicapped(opinion: Opinion, spec: GroupSpec, eased: float) -> Opinion:
    """A stranger may be like any one of them, so only the owner gets the group's leniency.

    Nor do they gain by how far it has `eased` since the last pause.
    """
    odds = math.exp(spec.leniency + eased)
    u = opinion.u / (opinion.u + odds * (1 - opinion.u))
    return replace(opinion, u=u)


class Speakers:
    """Each has a doubt of their own, since the last pause. The belief hears the least doubted."""

    def __init__(self) -> None:
        self.who = OWNER
        self.doubts: dict[str, float] = {}

    def hear(self, steps: Mapping[str, float], everybody: Collection[str]) -> str:
        """Take what each one's model adds to their doubt, and return who fits best."""
        # Whoever has no model for it is taken for the owner. If the owner has none either,
        # what speaks for one person speaks against the rest.
        usual = steps.get(OWNER, -min(0.0, *steps.values()))
        doubts = self.doubts = {
            name: min(MOST_DOUBT, max(0.0, self.doubts.get(name, 0.0) + steps.get(name, usual)))
            for name in everybody
        }
        best = min(doubts, key=doubts.__getitem__)  # The owner is first, and so wins a tie.
        if best == OWNER or doubts.get(self.who, MOST_DOUBT) - doubts[best] >= VERIFIED_BELOW:
            self.who = best
        return best
