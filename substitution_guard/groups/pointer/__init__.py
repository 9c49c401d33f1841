"""How the pointer is moved and clicked."""

from ...events import Button, Move, Scroll
from ..spec import GroupSpec

SPEC = GroupSpec(
    "pointer",
    kinds=(Move, Button, Scroll),
    rank=1,
    subject="The pointer's movement",
    holds="Means and variances of the shapes of strokes, and shuffled summaries of 10 "
    "strokes each. No positions.",
    has_members=True,
)
