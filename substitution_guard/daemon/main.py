"""Starting and stopping the daemon."""

import asyncio
import fcntl
import os
import sys

import structlog

from .. import __version__
from ..errors import GuardError
from ..platforms.base import Platform
from ..platforms.host.memory import return_freed_memory
from ..platforms.host.process import prepare_process, stop_signal
from ..platforms.linux.lifecycle.systemd import supervised
from ..platforms.wiring import Wiring
from ..profile.models import Profile
from ..storage.paths import Home, is_termux, make_private
from .guard import Guard
from .server import serving

log = structlog.get_logger()


def run_daemon(home: Home, profile_name: str | None, verbose: bool) -> None:
    prepare_process(verbose)
    make_private(home.state)
    instance = os.open(home.state, os.O_RDONLY)  # The folder, since the disk may be read-only.
    try:
        fcntl.flock(instance, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise GuardError(f"a guard is already running in {home.state}") from None
    sys.exit(asyncio.run(_run(home, profile_name)))


def make_platform(wiring: Wiring, profile: Profile) -> Platform:
    # Each imports libraries that the others' machines lack.
    if is_termux():
        from ..platforms.android.termux import Termux

        return Termux(wiring, profile)
    if wiring.home.system_owner:
        from ..platforms.linux.system_mode.service import System

        return System(wiring, profile)
    from ..platforms.linux.desktop import Desktop

    return Desktop(wiring, profile)


async def _run(home: Home, profile_name: str | None) -> int:
    stop = stop_signal()
    guard = Guard(home, profile_name, make_platform)
    await guard.start()
    async with serving(home, guard), supervised(stop) as ending:
        guard.platform.started(ending.is_unit)
        return_freed_memory()
        log.info("started", version=__version__, state=guard.state.value)
        await stop.wait()
    await guard.responder.finish()
    was_guarding = guard.saver.checkpoint.stop_must_lock
    guard.recorder.note("stop", was_guarding=was_guarding)
    await guard.platform.stopping(was_guarding and not ending.is_with_display)
    await guard.saver.save()
    log.info("stopped")
    return ending.status
