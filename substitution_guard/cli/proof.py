"""What `guardctl require` does."""

import os
from collections.abc import Sequence

from ..control.client import request
from ..errors import GuardError
from ..storage.paths import Home


def require_owner(home: Home, command: Sequence[str]) -> None:
    request(home, "require", patience=None)
    if command:
        import signal

        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
        try:
            os.execvp(command[0], list(command))
        except (OSError, ValueError) as error:
            raise GuardError(
                f"cannot run {command[0]}: {getattr(error, 'strerror', error)}"
            ) from None
