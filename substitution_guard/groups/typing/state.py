"""How the owner is typing just now, as a passed PIN has shown. It is never stored."""

from ...classifiers.arrays import Indices
from .histograms import Histograms
from .prior import TypingPrior
from .windows import Windows

# Each PIN before the owner leaves adds this much leniency, up to a limit.
LENIENCY, MOST_LENIENCY = 1.5, 6.0
# Fewer keys than this are too few to judge by, so it takes the rest from straight after the PIN.
FEWEST_KEYS = 40
# It goes on learning from typing that is plainly like it, until it holds this many keys.
GROWN_KEYS = 500


class AcceptedState:
    """A second, tiny model of the owner. Others are still told from it, if they differ enough."""

    def __init__(self, prior: TypingPrior) -> None:
        self._histograms, self.leniency, self.has_rested = Histograms(prior), 0.0, False
        # Its keys may have been a visitor's, until whoever passed the PIN has been doubted too.
        self.is_provisional = True
        self.restart()

    @property
    def is_forming(self) -> bool:
        return not self.has_rested and self._histograms.keys < FEWEST_KEYS

    def accept(self, slots: Indices) -> None:
        self.leniency, self.has_rested = min(MOST_LENIENCY, self.leniency + LENIENCY), False
        self.is_provisional = True
        self._histograms.learn(slots)
        self.restart()

    def grow(self, slots: Indices) -> None:
        if self._histograms.keys < GROWN_KEYS:
            self._histograms.learn(slots)

    def restart(self) -> None:
        self.windows = Windows(self._histograms, roughly=True)
