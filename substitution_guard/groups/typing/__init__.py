"""How keys are pressed, or when taps come."""

from ...events import Key, Tap
from ..spec import GroupSpec

SPEC = GroupSpec(
    "typing",
    kinds=(Key, Tap),
    rank=2,
    subject="The typing",
    holds="Histograms of key timings, by key and by a fixed list of common pairs; statistics "
    "of gaps between taps; shuffled summaries of 50 keys each. No text, and no order of keys.",
    has_members=True,
)
