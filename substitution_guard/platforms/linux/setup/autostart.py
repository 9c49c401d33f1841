"""User mode with no systemd: an XDG autostart entry, which runs a script in the unit's place."""

import os
import re
import shlex
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from ....errors import GuardError
from ....storage.checkpoint import roots_approval
from ....storage.paths import APPLICATION, Home, user_config_path
from ...home_installation import wait_until, xdg_variables
from ...host.changes import Changes, remove
from ...host.checks import daemon_status
from .. import session
from ..lifecycle.units import guardctl_command, has_systemd
from . import user
from .script_copies import stable_path
from .shell_hook import refresh_hooks

# The keeper is the script that starts the guard again whenever it ends.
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


class AutostartInstallation(user.DesktopInstallation):
    def _is_installed(self) -> bool:
        return entry_file().exists()

    def _service_runs(self) -> bool:
        return running(self.home) is not None

    def _install(self) -> list[str]:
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
            elif running(self.home):
                self._restart()
            else:  # One started here would be blind to the desktop.
                said.append("No desktop was found, so it starts at your next login.")
        user.remove_unit()  # One left from a boot with systemd would start a second guard.
        refresh_hooks()
        said.append("A desktop that ignores such entries, as sway and i3 do, needs this line:")
        said.append(f"  {user.configuration_line(shlex.join(command))}")
        if session.is_wayland():
            said.append(
                "Outside X11 it sees no keys or pointer. That needs system mode and systemd."
            )
        return said + user.finish_desktop()

    def _restart(self) -> None:
        session.adopt_wayland_display()
        if before := running(self.home):
            # The script starts the next one, since it has the desktop's environment.
            _terminate(before.guard)
            wait_until(lambda: running(self.home) != before, OBEYS_WITHIN)
            self._await_answer(lambda: running(self.home) is None)
        elif session.has_display():
            with Changes() as changes:
                self._start(self._command(changes))
        else:
            raise GuardError(f"there is no display. {session.IN_THE_DESKTOP}")

    def _remove_service(self) -> bool:
        return remove_entry(self.home) | user.remove_unit()

    def _check_is_the_only_guard(self) -> None:
        user.check_home(self.home, entry_file())
        super()._check_is_the_only_guard()

    def _command(self, changes: Changes) -> list[str]:
        stable_path(changes, "systemd", user.WARNER)  # The keeper finds it beside itself.
        keeper = ["/bin/sh", str(stable_path(changes, "systemd", KEEPER))]
        variables = [f"{name}={value}" for name, value in xdg_variables().items()]
        env = ["env", *variables] if variables else []
        guardctl = guardctl_command() + self.home.options
        return [*env, *keeper, str(self.home.runtime.absolute()), *guardctl]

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
        wait_until(lambda: has_given_up() or daemon_status(self.home) is not None, OBEYS_WITHIN)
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
        _terminate(found.keeper)
        if not wait_until(lambda: not _is_keeper(found.keeper), OBEYS_WITHIN):
            raise GuardError(f"the guard does not stop. Its process is {found.guard}")


def stop_all_of(guardctl: Path) -> list[int]:
    """As root, stop every user's guard that this program runs. Return the keepers that stay."""
    keepers = [
        int(process.name) for process in Path("/proc").glob("[0-9]*") if _keeps(process, guardctl)
    ]
    with roots_approval():
        for keeper in keepers:
            _terminate(keeper)
        wait_until(lambda: not any(map(_is_keeper, keepers)), OBEYS_WITHIN)
    return list(filter(_is_keeper, keepers))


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


def _keeps(process: Path, guardctl: Path) -> bool:
    """Not in a container or outside a chroot, where the same path is another program."""
    with suppress(OSError, ValueError):
        _, script, _, program, *_ = os.fsdecode((process / "cmdline").read_bytes()).split("\0")
        is_ours = Path(script).name == KEEPER and program == str(guardctl)
        return is_ours and (process / "root").samefile("/")
    return False


def _terminate(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)


def _quoted(word: str) -> str:
    """An entry escapes twice: as an argument, and then as a value."""
    argument = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return argument.translate(str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "%": "%%"}))
