"""A shell that waits for this process to end, and then runs `guardctl stopped`.

A unit's ExecStopPost does the same, but there may be no unit, and its owner can mask it.
"""

import os
import shlex
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

from ....storage.paths import Home
from ...host.logs import log
from ..connections.notify import notify
from .units import WATCHER_SCOPE, guardctl_command

# Tells `stopped` who runs it: the stop watcher of a unit, or of a guard that has none.
WATCHER, OF_A_UNIT, ALONE = "GUARD_DEPUTY", "unit", "alone"
# Stopping a unit kills all that is in it.
_OUT_OF_THE_UNIT = ("systemd-run", "--user", "--scope", "--quiet", "--collect")
LOCKED_FOR_THAT = "It was guarding, so the screen was locked."
CANNOT_LOCK = "The screen could not be locked. Run: guardctl doctor"


class StopWatcher:
    def __init__(self, home: Home, is_unit: bool) -> None:
        then = shlex.join([*guardctl_command(), *home.options, "stopped"])
        scope = [*_OUT_OF_THE_UNIT, f"--unit={WATCHER_SCOPE.format(os.getpid())}"]
        self._shell: Popen[bytes] | None = None
        try:
            # Its own session keeps a terminal's signals from it.
            self._shell = Popen(
                [*scope * is_unit, "/bin/sh", "-s", "substitution-guard-deputy"],
                stdin=PIPE,
                stdout=DEVNULL,
                bufsize=0,
                env={**os.environ, WATCHER: OF_A_UNIT if is_unit else ALONE},
                start_new_session=True,
            )
        except OSError as error:
            log.error("no stop watcher, so a kill may not lock", why=error.strerror)
        # The shell reads its script from the pipe, and so exits when this process does.
        self._tell(f"trap {shlex.quote(f'exec {then}')} EXIT")

    def dismiss(self) -> None:
        self._tell("trap - EXIT")

    def _tell(self, line: str) -> None:
        if self._shell is not None and self._shell.stdin is not None:
            with suppress(BrokenPipeError):
                self._shell.stdin.write(os.fsencode(f"{line}\n"))


async def tell_of_stop(has_locked: bool) -> None:
    if has_locked:
        log.warning("locked", reason="the guard was stopped")
    else:
        log.error("every way of locking failed")
    told = LOCKED_FOR_THAT if has_locked else CANNOT_LOCK
    await notify("The guard has stopped", told, is_urgent=True)
