"""The systemd units' names, the command that they run, and systemd's own commands."""

import shlex
import sys
import sysconfig
from pathlib import Path
from textwrap import indent

from ....errors import GuardError
from ....storage.paths import APPLICATION, PACKAGE
from ...host.programs import ask, run

USER_UNIT = f"{APPLICATION}.service"
AGENT_UNIT = f"{APPLICATION}-agent.service"
# Stands in for a masked one.
SPARE_AGENT_UNIT = f"{APPLICATION}-spare-agent.service"
WATCHER_SCOPE = f"{APPLICATION}-deputy-{{}}.scope"
# In the runtime folder: its time is that of the user unit's last failure.
FAILED_MARK = "failed"
# System mode's program: its private copy, or the distribution's package.
COPY = Path("/opt", APPLICATION)
PACKAGED_GUARDCTL = Path("/usr/bin/guardctl")
PACKAGED_CODE = Path("/usr/lib/python3/dist-packages", PACKAGE.name)


def system_unit(owner: str) -> str:
    return f"{APPLICATION}@{owner}.service"


def guardctl_command() -> list[str]:
    """Return what runs this very guardctl, whatever the PATH."""
    if runs_from_package():
        return [str(PACKAGED_GUARDCTL)]
    script = Path(sys.argv[0])
    if not (script.name == "guardctl" and script.is_file()):
        script = Path(sysconfig.get_path("scripts"), "guardctl")
    if script.is_file():
        return [str(script.absolute())]
    return [sys.executable, "-P", "-m", "substitution_guard"]


def has_package() -> bool:
    return (PACKAGED_CODE / "__init__.py").exists()


def runs_from_package() -> bool:
    return PACKAGE == PACKAGED_CODE


def system_guardctl() -> str:
    """Return the guardctl that system mode runs, which only root can change."""
    return str(PACKAGED_GUARDCTL if has_package() else COPY / "bin/guardctl")


def setup_system_command() -> str:
    program = [system_guardctl()] if has_package() else guardctl_command()
    return shlex.join(["sudo", *program, "setup", "--system"])


def setup_system_advice() -> str:
    return f"Install system mode, which needs systemd:\n{setup_system_command()}"


def has_systemd() -> bool:
    scopes = ("--system", "--user")
    return any(ask("systemctl", scope, "show", "--property=SystemState") for scope in scopes)


def user_systemctl(*arguments: str) -> str:
    return run("systemctl", "--user", *arguments)


def restart_unit(unit: str, user: bool = True) -> None:
    """Start it afresh, or else fail with the end of its log."""
    scope, logged_by = ("--user", "--user-unit") if user else ("--system", "--unit")
    ask("systemctl", scope, "reset-failed", unit)
    try:
        run("systemctl", scope, "restart", unit)
    except GuardError as error:
        log = ask("journalctl", f"{logged_by}={unit}", "--lines=8", "--output=cat", "--quiet")
        raise GuardError(f"{unit} did not start:\n{indent(log or str(error), '  ')}") from None


def unit_property(unit: str, name: str, user: bool = True) -> str | None:
    scope = "--user" if user else "--system"
    return ask("systemctl", scope, "show", "--value", f"--property={name}", unit)


def session_environment() -> dict[str, str]:
    """Return what the user's units start with, but for the values that systemctl had to quote."""
    lines = (ask("systemctl", "--user", "show-environment") or "").splitlines()
    pairs = (line.partition("=") for line in lines)
    return {name: value for name, _, value in pairs if not value.startswith("$'")}
