"""Shipped scripts at paths that last. A virtual environment's paths change with its Python."""

from pathlib import Path

from ....shipped import shipped
from ....storage.paths import APPLICATION, user_data_path
from ...host.changes import Changes, remove, remove_if_empty
from ..lifecycle.units import runs_from_package


def stable_path(changes: Changes, folder: str, name: str) -> Path:
    """Return the package's own file, which its upgrades keep fresh, or else make a copy."""
    source = shipped(folder) / name
    if runs_from_package():
        return source
    changes.write(copy := _copies() / source.name, source.read_bytes())
    return copy


def remove_copies() -> None:
    remove(_copies())
    remove_if_empty(_copies().parent)


def _copies() -> Path:
    return user_data_path(APPLICATION) / "scripts"
