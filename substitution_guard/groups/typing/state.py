"""How the owner is typing just now, as a passed PIN has shown. It is never stored."""

from ...classifiers.arrays import Indices
from .histograms import Histograms
from .prior import TypingPrior
from .windows import Windows

# Each further PIN before the owner leaves adds this much leniency, up to a limit.
LENIENCY, LENIENCY_A_PIN, MOST_LENIENCY = 1.5, 1.5, 6.0
# It goes on learning from typing that is plainly like it, until it holds this many keys.
GROWN_KEYS = 500


class AcceptedState:
    """A second, tiny model of the owner. Others are still told from it, if they differ enough."""

    def __init__(self, prior: TypingPrior) -> None:
        self._histograms, self._pins = Histograms(prior), 0
        # Its keys may have been a visitor's, until whoever passed the PIN has typed like them.
        self.is_provisional = True
        self.restart()

    @property
    def leniency(self) -> float:
        return min(MOST_LENIENCY, LENIENCY + LENIENCY_A_PIN * (self._pins - 1))

    def accept(self, slots: Indices) -> None:
        self._pins += 1
        self.is_provisional = True
        self._histograms.learn(slots)
        self.restart()

    def confirm(self, slots: Indices) -> None:
        self.is_provisional = False
        if self._histograms.keys < GROWN_KEYS:
            self._histograms.learn(slots)

    def restart(self) -> None:
        self.windows = Windows(self._histograms, roughly=True)
