"""A shell that waits for this process to end, and then runs `guardctl stopped`.

A unit's ExecStopPost does the same, but there may be no unit, and its owner can mask it. With
no unit the shell is also the watchdog.
"""

import asyncio
import os
import shlex
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

from ....storage.paths import Home
from ...host.logs import log
from ...host.tasks import spawn
from ..connections.notify import notify
from .units import WATCHER_SCOPE, guardctl_command

# Tells `stopped` who runs it: the stop watcher of a unit, or of a guard that has none.
WATCHER, OF_A_UNIT, ALONE = "GUARD_DEPUTY", "unit", "alone"
# Stopping a unit kills all that is in it.
_OUT_OF_THE_UNIT = ("systemd-run", "--user", "--scope", "--quiet", "--collect")
# Seconds of silence after which a guard is frozen or hung. The same as the units' WatchdogSec.
WATCHDOG = 45
# Each beat is one byte. At the pipe's end `head` gives none, and succeeds.
_AWAIT_BEATS = """\
while :; do
    beat=$(timeout {seconds} head -c 1) || kill -KILL $PPID
    [ "$beat" ] || exit
done
"""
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
        self._tell(f"trap {shlex.quote(f'exec {then}')} EXIT\n")
        if not is_unit:
            self._tell(_AWAIT_BEATS.format(seconds=WATCHDOG))
            spawn(self._beat())

    def dismiss(self) -> None:
        if self._shell is not None:
            self._shell.kill()  # No trap runs.

    async def _beat(self) -> None:
        """From the loop, so that a loop that hangs is noticed."""
        while True:
            await asyncio.sleep(WATCHDOG / 3)
            self._tell(".")

    def _tell(self, text: str) -> None:
        if self._shell is not None and self._shell.stdin is not None:
            with suppress(BrokenPipeError):
                self._shell.stdin.write(os.fsencode(text))


async def tell_of_stop(has_locked: bool) -> None:
    if has_locked:
        log.warning("locked", reason="the guard was stopped")
    else:
        log.error("every way of locking failed")
    told = LOCKED_FOR_THAT if has_locked else CANNOT_LOCK
    await notify("The guard has stopped", told, is_urgent=True)
