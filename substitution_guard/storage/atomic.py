"""Replacing a file whole or not at all, even if the power fails."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def write_atomically(
    path: Path, content: bytes, mode: int = 0o600, old_as: Path | None = None
) -> None:
    """Keep the old file `old_as`, if that is given. A kill can leave a draft, `.NAME.*.new`."""
    descriptor, draft = tempfile.mkstemp(".new", f".{path.name[:40]}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        if old_as is not None:
            path.rename(old_as)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    with suppress(OSError):  # The file is in place, and not every folder can be synced.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
