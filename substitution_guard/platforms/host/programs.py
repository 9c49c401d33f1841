"""Running the system's own programs, and waiting for what they say."""

import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ...errors import GuardError

# Longer than any service may take to start.
PATIENCE = 300.0


def at_home(command: Sequence[str]) -> list[str]:
    """Expand each leading `~`. Only whoever runs a profile's command knows whose home is meant."""
    # Path's own method raises on ~nobody, and tidies words that are no paths.
    return [os.path.expanduser(word) for word in command]  # noqa: PTH111


def run(*command: str, patience: float = PATIENCE) -> str:
    """Return what the command prints. Raises `GuardError` if it fails."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=patience
        )
    except OSError as error:
        raise GuardError(f"cannot run {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise GuardError(f"`{' '.join(command)}` does not finish") from None
    if done.returncode:
        why = (done.stderr or done.stdout).strip() or f"exit status {done.returncode}"
        raise GuardError(f"`{' '.join(command)}` failed: {why}")
    return done.stdout.strip()


def ask(*command: str) -> str | None:
    """Return the answer to a question that may have none, as where systemd does not run."""
    try:
        return run(*command, patience=20.0)
    except GuardError:
        return None


def become(command: Sequence[str]) -> NoReturn:
    """Run the command in place of this process, as it would have run without it."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and so would it.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(command[0], list(command), given_environment())
    except (OSError, ValueError) as error:
        raise GuardError(f"cannot run {command[0]}: {getattr(error, 'strerror', error)}") from None


def given_environment() -> dict[str, str]:
    """Leave out what Python has set for itself since it started, such as LC_CTYPE."""
    try:
        return environment_of(Path("/proc/self"))
    except OSError:
        return dict(os.environ)


def parent_of(pid: int) -> int:
    return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])


def environment_of(process: Path) -> dict[str, str]:
    entries = os.fsdecode((process / "environ").read_bytes()).split("\0")
    pairs = (entry.partition("=") for entry in entries)
    return {name: value for name, _, value in pairs if name}
