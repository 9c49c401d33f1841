"""Which programs are used."""

from ...events import App, Command
from ..spec import GroupSpec

SPEC = GroupSpec(
    "apps",
    kinds=(App, Command),
    rank=0,
    subject="The use of applications",
    holds="Counts by hash of a program's name, of a switch between two, and of the hour. "
    "A common name can be guessed from its hash. No titles or arguments.",
)
