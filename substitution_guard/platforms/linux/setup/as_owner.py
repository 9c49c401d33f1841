"""What set-up does in the owner's home and session. Root has it done by a child that is the owner,
and so never opens a file that the owner could have swapped for another.
"""

import json
import os
import pwd
import sqlite3
import subprocess
import sys
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ....control.client import request
from ....control.protocol import ReadHistory
from ....errors import GuardError, NotRunning
from ....storage.checkpoint import roots_approval
from ....storage.paths import Home
from ...home_installation import guard_listens
from ...host.changes import remove_if_empty
from ...host.installation import delete_data
from ...host.programs import ask, environment_of, parent_of
from ..desktops.catalogue import SESSION_VARIABLES
from ..lifecycle.units import (
    AGENT_UNIT,
    PACKAGED_GUARDCTL,
    SPARE_AGENT_UNIT,
    USER_UNIT,
    WATCHER_SCOPE,
    restart_unit,
    session_environment,
    unit_property,
)
from ..session import has_display
from ..standalone import stored_profile
from . import autostart, user
from .shell_hook import add_hook, hook_offer, refresh_hooks

_INHERITED = (*SESSION_VARIABLES, "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME")


def as_owner(owner: pwd.struct_passwd, python: Path, step: Callable[[], object]) -> Any:
    """Run one of this module's steps as the owner, and return its result."""
    runtime = f"/run/user/{owner.pw_uid}"
    environment = {
        "HOME": owner.pw_dir,
        "USER": owner.pw_name,
        "SHELL": owner.pw_shell,
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "XDG_RUNTIME_DIR": runtime,
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime}/bus",
    }
    done = subprocess.run(
        [python, "-I", "-m", __name__, step.__name__],
        env=environment | _environment_before_sudo(owner.pw_uid),
        user=owner.pw_uid,
        group=owner.pw_gid,
        extra_groups=os.getgrouplist(owner.pw_name, owner.pw_gid),
        cwd="/",
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        start_new_session=True,  # Away from root's terminal.
    )
    if done.returncode:
        raise GuardError(done.stderr.strip() or f"{step.__name__} failed for {owner.pw_name}")
    return json.loads(done.stdout.splitlines()[-1])


def in_every_session(python: Path, step: Callable[[], None]) -> Iterator[str]:
    """Run a step as each user who is logged in, and yield what went wrong.

    Meanwhile a guard or an agent may stop without locking the screen.
    """
    for manager in Path("/run/user").glob("*/systemd"):
        with suppress(KeyError, ValueError):
            owner = pwd.getpwuid(int(manager.parent.name))
            try:
                with roots_approval():
                    as_owner(owner, python, step)
            except (GuardError, OSError) as error:
                yield f"In {owner.pw_name}'s session: {str(error)!r}"


def hand_over() -> dict[str, Any]:
    """Return user mode's profile and files, changing neither."""
    home = Home.of_user()
    try:
        user.check_home(home)
        user.check_home(home, autostart.entry_file())
    except GuardError:
        raise GuardError("user mode was set up with --home. Uninstall that first") from None
    with suppress(NotRunning):
        request(home, ReadHistory(most=0))  # A running guard saves first.
    files = {path.name: _snapshot(path) for path in (home.store, home.history) if path.exists()}
    return {"profile": stored_profile(home).model_dump(), "files": files}


def take_over() -> list[str]:
    """End user mode, and start the agent in its place."""
    had_user_mode = user.remove_unit() | autostart.remove_entry(Home.of_user())
    said = ["User mode's service is removed."] if had_user_mode else []
    refresh_hooks()
    if guard_listens(Home.of_user()):
        said.append("A guard that was started by hand is still running. Stop it.")
    said += user.finish_desktop()
    if has_display():
        user.start(AGENT_UNIT)
    return said + user.autostart_advice(AGENT_UNIT)


def delete_user_data() -> None:
    home = Home.of_user()
    delete_data(home)
    remove_if_empty(home.state)


def delete_own_profile() -> None:
    (profile := Home.of_user().profile).unlink(missing_ok=True)
    remove_if_empty(profile.parent)


def restart_agent() -> None:
    user.start(AGENT_UNIT)


def leave() -> list[str]:
    _stop_for_good([SPARE_AGENT_UNIT, AGENT_UNIT])
    return user.remove_extras()


def restart_running_agents() -> None:
    ask("systemctl", "--user", "daemon-reload")
    _restart_if_running([AGENT_UNIT, SPARE_AGENT_UNIT])


def follow_package() -> None:
    ask("systemctl", "--user", "daemon-reload")
    _restart_if_running(_units_of_package())


def leave_with_package() -> None:
    if units := _units_of_package():
        _stop_for_good(units)


def _restart_if_running(units: list[str]) -> None:
    for unit in units:
        if unit_property(unit, "ActiveState") not in (None, "inactive"):
            restart_unit(unit)


def _stop_for_good(units: list[str]) -> None:
    """With their stop watchers, which would start a program that is being deleted."""
    for unit in (*units, WATCHER_SCOPE.format("*")):
        for step in ("stop", "reset-failed"):
            ask("systemctl", "--user", step, unit)


def _units_of_package() -> list[str]:
    """Either unit may run another guardctl, such as pipx's."""
    units = (USER_UNIT, AGENT_UNIT, SPARE_AGENT_UNIT)
    commands = {unit: unit_property(unit, "ExecStart") or "" for unit in units}
    return [unit for unit in commands if f"argv[]={PACKAGED_GUARDCTL} " in commands[unit]]


def _snapshot(path: Path) -> str:
    try:
        with closing(sqlite3.connect(path)) as db:
            (tables,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
            return b64encode(db.serialize() if tables else b"").decode()
    except sqlite3.Error as error:
        raise GuardError(f"{path}: {error}. Move it away to start afresh") from None


def _environment_before_sudo(uid: int) -> dict[str, str]:
    """sudo drops the variables that name the desktop, but the shell that ran it has them."""
    with suppress(OSError):
        for process in _ancestors():
            if process.stat().st_uid == uid:
                theirs = environment_of(process)
                return {name: theirs[name] for name in _INHERITED if name in theirs}
    return {}


def _ancestors() -> Iterator[Path]:
    pid = os.getppid()
    while pid > 1:
        yield Path(f"/proc/{pid}")
        pid = parent_of(pid)


if __name__ == "__main__":
    setting_up = (hand_over, take_over, delete_user_data, hook_offer, add_hook)
    restarting = (restart_agent, restart_running_agents, follow_package)
    steps = (*setting_up, *restarting, leave, delete_own_profile, leave_with_package)
    os.environ.update(session_environment() | dict(os.environ))
    try:
        print(json.dumps(next(step for step in steps if step.__name__ == sys.argv[1])()))
    except (GuardError, OSError) as error:
        sys.exit(str(error))
