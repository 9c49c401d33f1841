"""Whether the guard runs, and will run again after the next login."""

from collections.abc import Iterator

from .... import __version__
from ....storage.paths import Home
from ...host.checks import Check, Status
from .. import session
from ..units import AGENT_UNIT, USER_UNIT, setup_system_advice, system_unit, unit_property
from . import user


def service_checks(home: Home, status: Status | None) -> Iterator[Check]:
    if home.system_owner:
        yield _system_service(home.system_owner, status)
    else:
        yield _user_service(status)
    if status is not None and status["version"] != __version__:
        detail = f"the guard runs {status['version']}, and this is {__version__}"
        fix = setup_system_advice() if home.system_owner else "guardctl restart"
        yield Check("version", False, detail, fix, needed=False)


def start_agent() -> str:
    if user.desktop_has_target():
        return f"Run:\nsystemctl --user restart {AGENT_UNIT}"
    return _autostart(AGENT_UNIT)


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
