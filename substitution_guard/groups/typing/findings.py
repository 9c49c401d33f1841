"""Says in plain words how some typing differs from the owner's. It never names a key."""

from ...classifiers.arrays import Singles
from .histograms import Histograms
from .population import BINS_A_UNIT, sums_by_aspect
from .timings import GAP, HOLD

# Smaller differences than this share are everyday ones.
NOTABLE = 0.08
# No one number sums up what that member has seen.
RHYTHM = "the rhythm of the typing was not yours"


def against_usual(ratio: float, more: str, less: str, same: str) -> str:
    if abs(ratio - 1) < NOTABLE:
        return f"about as {same} as usual"
    return f"{abs(ratio - 1):.0%} {more if ratio > 1 else less} than usual"


def typing_findings(histograms: Histograms, summary: Singles, size: int) -> dict[str, str]:
    """Return a finding for each member, given the summary of `size` keystrokes."""
    sums = sums_by_aspect(summary)
    measured = size - sums["unmeasured"]

    def length(feature: int) -> str:
        bins_late = sums["bins_late"][feature] * BINS_A_UNIT / measured[feature]
        return against_usual(histograms.stretch(feature, bins_late), "longer", "shorter", "long")

    findings = {}
    if measured[HOLD]:
        findings["hold"] = f"keys were held {length(HOLD)}"
    if measured[GAP]:
        findings["flight"] = f"the time from key to key was {length(GAP)}"
    if measured.any():
        findings["pattern"] = RHYTHM
    return findings
