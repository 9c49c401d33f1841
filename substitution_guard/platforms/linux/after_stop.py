"""What follows the end of a guard in the session, so that stopping the guard is no way round it."""

import asyncio
import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from ...control.client import request
from ...control.protocol import Status
from ...errors import GuardError
from ...storage.checkpoint import Checkpoint
from ...storage.database import DAMAGED
from ...storage.history import History
from ...storage.moments import Moment
from ...storage.paths import APPLICATION, Home, make_private
from ...storage.store import Store
from ..host.logs import log, set_up_logging
from ..host.programs import ask
from .connections.notify import notify
from .lifecycle.stop_watcher import ALONE, OF_A_UNIT, WATCHER, tell_of_stop
from .lifecycle.systemd import DISPLAY_GONE, desktop_is_stopping, display_session, session_is_over
from .lifecycle.units import (
    AGENT_UNIT,
    FAILED_MARK,
    SPARE_AGENT_UNIT,
    USER_UNIT,
    guardctl_command,
    unit_property,
)
from .standalone import Standalone, last_profile

# Failures that are closer together than this are one run.
RUN_OF_FAILURES = 600.0
LOGOUT_TAKES = 15
# Between one spare agent and the next, in case it cannot run.
SPARES_REST = 5.0
# Names the session that seemed to be logging out, when this is a second look.
SECOND_LOOK = "GUARD_STOPPED_IN"
_ROOM_FOR_A_WRITE = 1 << 16
_SPARE_AGENT = (
    *(
        "--collect",
        "--no-block",
        "--service-type=notify",
        "--description=Substitution Guard's agent",
    ),
    f"--unit={SPARE_AGENT_UNIT}",
    f"--property=Conflicts={AGENT_UNIT}",
    f"--property=SyslogIdentifier={APPLICATION}",
    "--property=RestrictAddressFamilies=AF_UNIX",
)

KEEPS_FAILING = "It will not lock the screen for that again. Run: guardctl doctor"


def lock_after_stop(home: Home) -> None:
    set_up_logging(verbose=False)
    damage: list[str] = []
    # Before anything slow: an approval lasts only a minute.
    must_lock = home.system_owner is None and _was_guarding(home, Store(home.store, damage.append))
    if not (must_lock or home.system_owner) or _unit_sees_to_it(home) or _is_logout(home):
        return
    has_failed = os.environ.get("SERVICE_RESULT", "success") != "success"
    if home.system_owner is not None:
        if not has_failed:  # systemd restarts a failed one, within its limit.
            _bring_agent_back(home)
    elif has_failed and _failed_lately(home):
        log.error("the guard keeps failing")
        asyncio.run(notify("The guard keeps failing", KEEPS_FAILING, is_urgent=True))
    else:
        asyncio.run(_lock(home))
    for notice in damage:
        asyncio.run(notify(DAMAGED, notice, is_urgent=True))


def _was_guarding(home: Home, store: Store) -> bool:
    # A guard that exits by itself has saved, unless it could not start and so never had a store.
    if os.environ.get("EXIT_CODE") != "exited":
        store.note_if_deleted()
    try:
        checkpoint = Checkpoint.read(store, Moment.now())
    except GuardError:  # Spoiling the store must not be a way round either.
        return True
    if not checkpoint.is_guarding and _refuses_writes(home.state):  # Then it may be out of date.
        checkpoint = replace(checkpoint, is_guarding=last_profile(home).policy.respond)
    return checkpoint.stop_must_lock(Moment.now())


def _refuses_writes(folder: Path) -> bool:
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_ROOM_FOR_A_WRITE))
    except OSError:
        return folder.exists()
    return False


def _unit_sees_to_it(home: Home) -> bool:
    """Whether this is a stop watcher, and its unit still runs the same."""
    if os.environ.get(WATCHER) != OF_A_UNIT:
        return False
    unit = AGENT_UNIT if home.system_owner else USER_UNIT
    return " stopped ;" in (unit_property(unit, "ExecStopPost") or "")


def _is_logout(home: Home) -> bool:
    if os.environ.get("EXIT_STATUS") == str(DISPLAY_GONE) or session_is_over():
        return True
    if os.environ.get(WATCHER) == ALONE:
        return False
    if (session := os.environ.get(SECOND_LOOK)) is not None:
        unit = AGENT_UNIT if home.system_owner else USER_UNIT
        return session != (display_session() or "") or unit_property(unit, "MainPID") != "0"
    return desktop_is_stopping() and _look_again_later()


def _look_again_later() -> bool:
    """Waiting here would hold up the logout, if it is one."""
    timer = (f"--on-active={LOGOUT_TAKES}", "--timer-property=AccuracySec=1s", "--collect")
    session = f"--setenv={SECOND_LOOK}={display_session() or ''}"
    command = (sys.executable, *sys.orig_argv[1:])
    return ask("systemd-run", "--user", *timer, session, *command) is not None


def _failed_lately(home: Home) -> bool:
    mark = home.runtime / FAILED_MARK
    with suppress(OSError):
        make_private(home.runtime)
        before = mark.stat().st_mtime if mark.exists() else 0.0
        mark.touch()
        return time.time() - before < RUN_OF_FAILURES
    return False


def _bring_agent_back(home: Home) -> None:
    """The service locks when it loses the agent, but on some desktops only through an agent."""
    with suppress(GuardError):
        request(home, Status())
        if ask("systemctl", "--user", "start", "--no-block", AGENT_UNIT) is None:  # It is masked.
            if _failed_lately(Home.of_user()):
                time.sleep(SPARES_REST)
            ask("systemd-run", "--user", *_SPARE_AGENT, *guardctl_command(), "agent")


async def _lock(home: Home) -> None:
    async with Standalone.of(home, last_profile(home)) as desktop:
        has_locked = await desktop.lock_doggedly()
        # A guard that is killed cannot note its own stop.
        History(home.history).note("lock_after_stop", has_locked=has_locked)
        await tell_of_stop(has_locked)
