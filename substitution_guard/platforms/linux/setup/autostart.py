"""User mode with no systemd: an XDG autostart entry, which runs a script in the unit's place."""

import os
import re
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from ....errors import GuardError
from ....profile.files import load_profile
from ....profile.names import own_profile
from ....storage.paths import APPLICATION, Home, user_config_path
from ...host.changes import Changes, remove
from ...host.checks import daemon_status
from ...host.installation import NOT_INSTALLED, ChoosePin, PinStore, check_none_by_hand
from .. import session
from ..lifecycle.units import has_systemd
from . import user
from .script_copies import stable_path
from .shell_hook import refresh_hooks

KEEPER = "keep-running.sh"
OBEYS_WITHIN = 90.0
_ENTRY = """\
# Written by `guardctl setup`.
{serves}
[Desktop Entry]
Type=Application
Name=Substitution Guard
Comment=Notices when someone else is using this unlocked machine
Exec={command}
"""


class Running(NamedTuple):
    keeper: int
    guard: int


def entry_file() -> Path:
    return user_config_path() / "autostart" / f"{APPLICATION}.desktop"


def log_file(home: Home) -> Path:
    return home.runtime / "guard.log"


def uses_autostart() -> bool:
    return entry_file().exists() or not has_systemd()


class AutostartInstallation(user.InOwnHome):
    def check_can_install(self) -> None:
        load_profile(own_profile(self.home.profile))
        self._check_is_the_only_guard()

    def install(self, store: PinStore, choose_pin: ChoosePin) -> list[str]:
        pin = choose_pin()
        store.approve_stop()
        session.adopt_wayland_display()
        said = [f"There is no systemd here, so your desktop starts the guard: {entry_file()}"]
        with Changes() as changes:
            command = self._command(changes)
            words = " ".join(map(_quoted, command))
            entry = _ENTRY.format(serves=user.serves(self.home), command=words)
            changes.write(entry_file(), os.fsencode(entry))
            if session.has_display():
                stop(self.home)
                self._start(command)
            elif not running(self.home):  # One started here would be blind to the desktop.
                said.append("No desktop was found, so it starts at your next login.")
            if pin is not None:
                store.set_pin(pin)
        user.remove_unit()  # Of a boot with systemd, where both would start.
        refresh_hooks()
        said.append("A desktop that ignores such entries, as sway and i3 do, needs this line:")
        said.append(f"  {user.configuration_line(shlex.join(command))}")
        if session.is_wayland():
            said.append(
                "Outside X11 it sees no keys or pointer. That needs system mode and systemd."
            )
        return said + user.add_sensor()

    def restart(self, store: PinStore) -> list[str]:
        if not entry_file().exists():
            raise GuardError(NOT_INSTALLED)
        self._check_is_the_only_guard()
        session.adopt_wayland_display()
        if not (before := running(self.home)) and not session.has_display():
            raise GuardError(f"there is no display. {session.IN_THE_DESKTOP}")
        store.approve_stop()
        if before:  # The script has the desktop's environment, which a text console lacks.
            _signal(before.guard)
            _wait_until(lambda: running(self.home) != before)
            self._await_answer(lambda: running(self.home) is None)
        else:
            with Changes() as changes:
                self._start(self._command(changes))
        return []

    def uninstall(self, store: PinStore, purge: bool) -> Iterator[str]:
        self._check_is_the_only_guard()
        store.approve_stop()
        was_there = remove_entry(self.home) | user.remove_unit()
        yield "The guard is stopped and removed." if was_there else "No service is installed."
        yield from self._remove_the_rest(store, purge)

    def _check_is_the_only_guard(self) -> None:
        user.check_home(self.home, entry_file())
        check_none_by_hand(self.home, running(self.home) is not None)

    def _command(self, changes: Changes) -> list[str]:
        stable_path(changes, "systemd", user.WARNER)  # The keeper finds it beside itself.
        keeper = ["/bin/sh", str(stable_path(changes, "systemd", KEEPER))]
        places = ["env", *user.places()] if user.places() else []
        return [*places, *keeper, str(self.home.runtime.absolute()), *user.command_for(self.home)]

    def _start(self, command: list[str]) -> None:
        nothing = subprocess.DEVNULL
        keeper = subprocess.Popen(
            command, cwd="/", stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
        )
        try:
            self._await_answer(lambda: keeper.poll() is not None)
        except GuardError:
            keeper.terminate()
            raise

    def _await_answer(self, has_given_up: Callable[[], bool]) -> None:
        _wait_until(lambda: has_given_up() or daemon_status(self.home) is not None)
        if daemon_status(self.home) is None:
            log = log_file(self.home)
            lines = log.read_text(errors="replace").splitlines()[-8:] if log.exists() else []
            raise GuardError("the guard did not start:\n" + indent("\n".join(lines), "  "))


def running(home: Home) -> Running | None:
    with suppress(OSError, TypeError, ValueError):
        found = Running(*map(int, (home.runtime / "pids").read_text().split()))
        return found if _is_keeper(found.keeper) else None
    return None


def stop(home: Home) -> None:
    if found := running(home):
        _signal(found.keeper)
        if not _wait_until(lambda: not _is_keeper(found.keeper)):
            raise GuardError(f"the guard does not stop. Its process is {found.guard}")


def remove_entry(home: Home) -> bool:
    """Return whether there was one."""
    was_there = entry_file().exists()
    stop(home)
    remove(entry_file(), log_file(home), home.runtime / "pids")
    return was_there


def _is_keeper(pid: int) -> bool:
    """After a reboot the number may be another program's."""
    with suppress(OSError):
        return KEEPER.encode() in Path(f"/proc/{pid}/cmdline").read_bytes()
    return False


def _signal(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)


def _wait_until(holds: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + OBEYS_WITHIN
    while not (has_held := holds()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return has_held


def _quoted(word: str) -> str:
    """An entry escapes twice: as an argument, and then as a value."""
    argument = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return argument.translate(str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "%": "%%"}))
