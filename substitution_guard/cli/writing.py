"""Writing a file that the user has named."""

import errno
from pathlib import Path

from ..errors import BadInput, GuardError
from ..storage.atomic import write_atomically

_DISKS_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


def write_privately(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Replace a file whole or not at all, by default with one for this user alone."""
    if path.exists() and not path.is_file():
        raise BadInput(f"{path}: not a regular file")
    try:
        write_atomically(path, content, mode)
    except OSError as error:
        raise write_fault(path, error) from None


def write_fault(path: Path, error: OSError) -> GuardError:
    return (GuardError if error.errno in _DISKS_FAULT else BadInput)(f"{path}: {error.strerror}")
