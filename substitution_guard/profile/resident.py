"""Profiles for a process that stays: a child holds pydantic and YAML, which would take 12 MB."""

from pathlib import Path

from ..storage.child import call_in_child
from .models import Profile
from .names import DEFAULT


def read_profile(name_or_file: str = DEFAULT) -> tuple[Profile, list[Path]]:
    """As `load_profile`, with the files that it extends."""
    dump, extended = call_in_child("profile.files:dump_of_file", name_or_file)
    return Profile.from_valid(dump), [Path(path) for path in extended]


def check_dump(dump: object) -> Profile:
    """As `profile_from_dump`."""
    return Profile.from_valid(call_in_child("profile.files:checked_dump", dump))
