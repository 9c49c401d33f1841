"""How the phone moves while it is walked with."""

from ...events import Motion
from ..spec import GroupSpec

SPEC = GroupSpec(
    "gait",
    kinds=(Motion,),
    # A familiar walk excuses no stranger's hands, and verifies nobody.
    rank=0,
    subject="The walk",
    holds="The mean rhythm and shape of your stride. No route, and no times.",
    # Just enough to end being verified. It has been measured only in pockets, within one day.
    most_doubt=2.55,
)
