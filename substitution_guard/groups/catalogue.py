"""Every group, in the order in which they are shown. Reading it loads none of their models."""

from .. import events
from .spec import GroupSpec

_SPECS = (
    GroupSpec(
        "typing",
        kinds=(events.Key, events.Tap),
        rank=2,
        leniency=1.3,
        leniency_on_return=0.45,
        caution=0.45,
        opens_secrets=True,
        subject="The typing",
        new_device="a new keyboard",
        holds="Histograms of key timings, by key and by a fixed list of common pairs; statistics "
        "of gaps between taps; shuffled summaries of 50 keys each. No text, and no order of keys.",
        has_members=True,
    ),
    GroupSpec(
        "pointer",
        kinds=(events.Move, events.Button, events.Scroll),
        rank=1,
        leniency=0.36,
        leniency_on_return=0.3,
        subject="The pointer's movement",
        new_device="a new pointer",
        holds="Means and variances of the shapes of strokes, and shuffled summaries of 10 "
        "strokes each. No positions.",
        has_members=True,
    ),
    GroupSpec(
        "touch",
        kinds=(events.Touch,),
        rank=1,
        leniency=0.28,
        leniency_on_return=0.28,
        subject="The swiping",
        holds="Means and covariances of the shapes of swipes, by direction. No positions, and no "
        "order of swipes.",
    ),
    GroupSpec(
        "gait",
        kinds=(events.Motion,),
        # A familiar walk excuses no stranger's hands, and verifies nobody.
        rank=0,
        leniency=0.7,
        leniency_on_return=0.7,
        subject="The walk",
        holds="The mean rhythm and shape of your stride. No route, and no times.",
        # Enough to stop learning, and no alarm: it has been measured only in pockets, in one day.
        most_doubt=2.55,
    ),
    GroupSpec(
        "apps",
        kinds=(events.App, events.Command),
        rank=0,
        leniency=0.9,
        leniency_on_return=0.9,
        subject="The use of applications",
        holds="Counts by hash of a program's name, of a switch between two, and of the hour. "
        "A common name can be guessed from its hash. No titles or arguments.",
    ),
    GroupSpec(
        "mobility",
        kinds=(events.Location, events.Wifi, events.Cell),
        rank=0,
        subject="This place, at this time,",
        holds="Hours spent, by keyed hash of a grid square, an access point or a cell. The key "
        "is stored beside them. No coordinates or network names.",
        holds_places=True,
    ),
)
GROUPS = {spec.name: spec for spec in _SPECS}
