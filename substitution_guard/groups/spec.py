"""What the rest of the guard knows of a group without loading its models."""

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
    # If set, its evidence is weak: its doubt stops here, and it raises no alarm.
    most_doubt: float | None = None
