"""Whether the guard runs, and will run again after the next login."""

import os
import shlex
from collections.abc import Iterator

from .... import __version__
from ....errors import GuardError
from ....storage.paths import Home
from ...host.checks import Check, Status
from ...host.programs import run
from .. import session
from ..lifecycle.units import (
    AGENT_UNIT,
    COPY,
    USER_UNIT,
    setup_system_advice,
    system_unit,
    unit_property,
)
from . import autostart, user


def service_checks(home: Home, status: Status | None) -> Iterator[Check]:
    if home.system_owner:
        yield from _masked(system_unit(home.system_owner), is_users=False)
        if os.geteuid() != 0:
            yield from _masked(AGENT_UNIT)
        if status is None and COPY.exists():
            yield from _broken([str(COPY / "bin/guardctl")], setup_system_advice())
        yield _system_service(home.system_owner, status)
    elif autostart.entry_file().exists():
        yield _autostarted(home, status)
    else:
        yield from _masked(USER_UNIT, then="guardctl setup")
        if status is None and user.has_unit():
            yield from _broken(user.installed_command(), "guardctl setup")
        yield _user_service(status)
    if status is not None and status["version"] != __version__:
        detail = f"the guard runs {status['version']}, and this is {__version__}"
        fix = setup_system_advice() if home.system_owner else "guardctl restart"
        yield Check("version", False, detail, fix, needed=False)


def start_agent() -> str:
    if user.desktop_has_target():
        return f"Run:\nsystemctl --user restart {AGENT_UNIT}"
    return _autostart(AGENT_UNIT)


def _masked(
    unit: str, then: str = "sudo guardctl restart", is_users: bool = True
) -> Iterator[Check]:
    state = unit_property(unit, "UnitFileState", is_users) or ""
    if state.startswith("masked"):
        systemctl = "systemctl --user" if is_users else "sudo systemctl"
        unmask = f"{systemctl} unmask {'--runtime ' * state.endswith('runtime')}{unit}"
        fix = (
            f"If you did not do that, somebody has tampered with the guard. Run:\n{unmask}\n{then}"
        )
        yield Check("masked", False, f"{unit} is masked, so it cannot start", fix)


def _broken(guardctl: list[str], fix: str) -> Iterator[Check]:
    try:
        run(*guardctl, "--version")
    except GuardError as error:
        why = str(error).splitlines()[-1]
        detail = f"the service's {guardctl[0]} cannot start, as after an upgrade of Python: {why}"
        yield Check("program", False, detail, fix)


def _autostarted(home: Home, status: Status | None) -> Check:
    if status is None:
        log = shlex.quote(str(autostart.log_file(home)))
        fix = f"See why, and start it:\ntail {log}\nguardctl restart"
        if not autostart.log_file(home).exists():
            fix = "Start it, and see what to add to the desktop's configuration:\nguardctl setup"
        return Check("service", False, "it has an autostart entry, but is not running", fix)
    if autostart.running(home) is None:
        fix = "Nothing would restart it. Stop it, and run:\nguardctl restart"
        return Check("service", False, "started by hand", fix, needed=False)
    return Check("service", True, f"user mode without systemd, {status['state']}")


def _system_service(owner: str, status: Status | None) -> Check:
    unit = system_unit(owner)
    if status is None:
        fix = f"See why, and start it:\nsudo journalctl -eu {unit}\nsudo guardctl restart"
        return Check("service", False, f"{unit} is not running", fix)
    if unit_property(unit, "UnitFileState", user=False) != "enabled":
        fix = f"Run:\nsudo systemctl enable {unit}"
        return Check("service", False, f"{unit} will not start at boot", fix, needed=False)
    return Check("service", True, f"system mode, {status['state']}")


def _user_service(status: Status | None) -> Check:
    if not user.has_unit():
        running = "not running" if status is None else "started by hand"
        return Check("service", False, f"not installed, and {running}", "guardctl setup", False)
    if status is not None:
        return Check("service", True, f"user mode, {status['state']}")
    if unit_property(USER_UNIT, "ActiveState") == "inactive" and not user.desktop_has_target():
        return Check("service", False, "this desktop does not start it", _autostart(USER_UNIT))
    fix = f"See why, and start it:\njournalctl --user -eu {USER_UNIT}\nguardctl restart"
    return Check("service", False, f"{USER_UNIT} is not running", fix)


def _autostart(unit: str) -> str:
    if not session.has_display():
        return "Log in to your desktop, and run this there."
    return (
        f"Add this to the desktop's configuration, and log in again:\n{user.autostart_line(unit)}"
    )
