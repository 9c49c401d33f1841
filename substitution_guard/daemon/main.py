"""Starting and stopping the daemon."""

import asyncio
import fcntl
import sys
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress

from .. import __version__
from ..control.address import instance_lock
from ..control.client import STARTS_WITHIN, connect
from ..errors import GuardError
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..platforms.host.logs import log
from ..platforms.host.process import prepare_process, stop_signal
from ..platforms.host.tasks import spawn
from ..platforms.linux.lifecycle.systemd import supervised
from ..platforms.wiring import Wiring
from ..profile.models import Profile
from ..storage.checkpoint import Checkpoint
from ..storage.paths import Home, is_termux, make_private
from .app import Daemon, assemble
from .control.server import serving
from .trainer import keep_trained


def run_daemon(home: Home, profile_name: str | None, verbose: bool) -> None:
    prepare_process(verbose)
    make_private(home.state)
    with ExitStack() as held:
        _become_the_only_guard(home, held)
        sys.exit(asyncio.run(_run(home, profile_name)))


def _become_the_only_guard(home: Home, held: ExitStack) -> None:
    """A command holds the lock for a moment too. And a guard may outlive its folder and lock."""
    gives_up_at = time.monotonic() + STARTS_WITHIN
    while not _is_served(home) and time.monotonic() < gives_up_at:
        with suppress(BlockingIOError):
            return held.enter_context(instance_lock(home, fcntl.LOCK_EX))
        time.sleep(0.05)
    raise GuardError(f"a guard is already running in {home.state}")


def _is_served(home: Home) -> bool:
    with suppress(GuardError, OSError), connect(home):
        return True
    return False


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
    app = assemble(home, profile_name, Clock(), make_platform)
    async with running(app):
        async with serving(app), supervised(stop, app.platform.display_resets) as ending:
            app.platform.started(ending.is_unit)
            log.info("started", version=__version__, state=app.guard.state.value)
            await stop.wait()
        await app.responder.finish()
        was_guarding = app.guard.stop_must_lock
        app.recorder.note("stop", was_guarding=was_guarding)
        await app.platform.stopping(was_guarding and not ending.is_with_display)
    log.info("stopped")
    return ending.status


@asynccontextmanager
async def running(app: Daemon) -> AsyncIterator[None]:
    """Go on from where the last guard left off, and save at the end, whatever ends it."""
    checkpoint = Checkpoint.read(app.store, app.clock.moment())
    app.recorder.note("start", version=__version__, profile=app.reloader.approval.source)
    app.guard.restore(checkpoint)
    await app.inputs.supervisor.replace(app.platform.make_collectors())
    app.guard.settle_debts(checkpoint)
    app.inputs.review()
    app.saver.start()
    spawn(keep_trained(app.policy.engine, app.reloader.models_changed))
    try:
        yield
    finally:
        app.policy.engine.visits.end()  # Or a visitor could shut down, and leave no trace.
        await app.saver.save()
