"""What the rest of the guard knows of a group without loading its models."""

import math
from dataclasses import dataclass

from ..events import Event


@dataclass(frozen=True)
class GroupSpec:
    # Also that of its folder, its section of a profile, and its arrays in the store.
    name: str
    # Favourable evidence clears the group's own doubt and that of any lower rank. Rank 0 is
    # context, which an intruder can share: the owner's hands explain a strange setting, but a
    # familiar setting never excuses a stranger's hands.
    rank: int
    kinds: tuple[type[Event], ...]
    # What it stores, as the owner is told.
    holds: str
    # What a prompt says "does not look like the owner's".
    subject: str = "This"
    # Whether a profile may choose its classifiers, which takes a `VectorModel`.
    has_members: bool = False
    # Whether it shows where the owner goes. If so it is exported only on request, with the secret.
    holds_places: bool = False
    # Added to the log odds of its `u`, since the owner is judged all day and a stranger seldom.
    # There is less on a return, or saying little would make a pause good. They are chosen to hold
    # the false alarms and the returns of docs/results.md.
    leniency: float = 0.0
    leniency_on_return: float = 0.0
    # Multiplies its evidence while no pause calls for proof. An owner's odd moments come in runs,
    # and over a whole day of use they would add up to twice the false alarms.
    caution: float = 1.0
    # Whether it knows people well enough for that.
    opens_secrets: bool = False
    # Its share of the doubt stops here.
    most_doubt: float = math.inf
    # What a prompt calls a device of this group's that has never been seen.
    new_device: str = "a new device"
