"""Running the system's own programs, and waiting for what they say."""

import os
import subprocess
from collections.abc import Sequence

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
