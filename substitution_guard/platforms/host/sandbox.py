"""Starting a program outside the unit's sandbox.

Under NoNewPrivileges PAM's helper cannot read the password file, so a locker that the guard
started as its child would refuse the owner's password.
"""

import errno
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from .programs import at_home

_SESSION = ("PATH", "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_SESSION_ID", "SWAYSOCK")
_SYSTEMD_RUN = (
    *("systemd-run", "--user", "--quiet", "--wait", "--collect"),
    "--description=Started by Substitution Guard",
    # For any other type, death by SIGTERM is success, which would pass for an unlock.
    "--service-type=oneshot",
    # A locker may fork, and leave its child to hold the screen.
    "--property=KillMode=process",
)


def has_no_new_privileges() -> bool:
    try:
        return b"\nNoNewPrivs:\t1\n" in Path("/proc/self/status").read_bytes()
    except OSError:
        return False


def is_sandboxed() -> bool:
    """Whether this is a systemd unit whose children can gain no privileges."""
    return "INVOCATION_ID" in os.environ and has_no_new_privileges()


def unconfined(
    command: Sequence[str], variables: Mapping[str, str] | None = None, limit: float | None = None
) -> list[str]:
    """Return a command that runs this one in a unit of its own, if this is a sandbox.

    It waits, and fails if this one does. The unit outlives it, for at most `limit` seconds.
    """
    command = at_home(command)
    if not is_sandboxed():
        return list(command)
    if not shutil.which(command[0]):
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
    if not shutil.which(_SYSTEMD_RUN[0]):
        raise OSError(errno.ENOENT, "systemd-run, which starts it outside the sandbox, is missing")
    passed = {name: os.environ[name] for name in _SESSION if name in os.environ}
    passed |= variables or {}
    return [
        *_SYSTEMD_RUN,
        *([f"--property=TimeoutStartSec={limit:g}"] if limit else []),
        *(f"--setenv={name}={value}" for name, value in passed.items()),
        "--",
        command[0],
        # systemd expands variables in a transient unit's arguments, but not % specifiers.
        *(argument.replace("$", "$$") for argument in command[1:]),
    ]
