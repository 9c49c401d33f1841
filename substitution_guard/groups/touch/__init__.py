"""How a finger swipes a touchscreen."""

from ...events import Touch
from ..spec import GroupSpec

SPEC = GroupSpec(
    "touch",
    kinds=(Touch,),
    rank=1,
    subject="The swiping",
    holds="Means and covariances of the shapes of swipes, by direction. No positions, and no "
    "order of swipes.",
)
