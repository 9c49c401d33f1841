"""User mode: a user unit, and the desktop's sensor. Everything here runs as the owner."""

import json
import os
import shlex
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_config_path

from ....errors import GuardError
from ....storage.paths import Home, shipped
from ...host.changes import Changes, remove, remove_if_empty
from ...host.checks import daemon_status
from ...host.programs import ask
from ..units import FAILED_MARK, USER_UNIT, restart_unit, unit_property, user_systemctl
from .sensors import install_sensor, remove_sensor

TARGET = "graphical-session.target"
SESSION_VARIABLES = (
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "XDG_CURRENT_DESKTOP",
)
_SERVES = "# Its state is in "
NO_MANAGER = (
    "systemd's user manager does not answer, so no service can be installed. Run this from your "
    "own desktop, without sudo. Without systemd, have your desktop start:\n  guardctl run"
)


def unit_file() -> Path:
    return user_config_path() / "systemd/user" / USER_UNIT


def check_can_install(home: Home) -> None:
    from ....storage.profile_files.files import load_profile, own_profile

    load_profile(own_profile(home.profile))  # With a bad one, the service would not start.
    if unit_property(USER_UNIT, "ActiveState") is None:
        raise GuardError(NO_MANAGER)
    check_home(home)
    check_none_by_hand(home)


def check_home(home: Home) -> None:
    """A user has one unit, and only the PIN of the home that it serves may change it."""
    drop_in = _drop_in_file()
    for line in drop_in.read_text().splitlines() if drop_in.exists() else ():
        if line.startswith(_SERVES) and line != _serves(home):
            raise GuardError(
                f"the installed service keeps its state in {line.removeprefix(_SERVES)}, not in "
                f"{home.state}. Give the --home that it was set up with"
            )


def _serves(home: Home) -> str:
    return _SERVES + json.dumps(str(home.state.resolve()))


def check_none_by_hand(home: Home) -> None:
    # A unit that is starting or stopping may answer too.
    is_down = unit_property(USER_UNIT, "MainPID") in (None, "0")
    if is_down and daemon_status(home) is not None:
        raise GuardError("a guard that was started by hand is running; stop it, and try again")


def check_is_installed() -> None:
    if not unit_file().exists():
        raise GuardError("the service is not installed. Run:\n  guardctl setup")


def install(home: Home, changes: Changes) -> list[str]:
    """Install and start the unit. The caller has approved the stop of one that runs."""
    unit = unit_file()
    is_upgrade = unit.exists()
    if is_upgrade:
        changes.on_failure(start, USER_UNIT)
    changes.on_failure(user_systemctl, "daemon-reload")
    changes.write(unit, (shipped("systemd") / USER_UNIT).read_bytes())
    changes.write(_drop_in_file(), _drop_in(home).encode())
    if not is_upgrade:
        changes.on_failure(remove_unit)
    user_systemctl("enable", USER_UNIT)
    start(USER_UNIT)
    said = [f"Installed and started {unit}.", *add_sensor(), *autostart_advice(USER_UNIT)]
    return said + _blindness(home)


def restart() -> list[str]:
    start(USER_UNIT)
    return ["The service has restarted."]


def uninstall() -> list[str]:
    said = "The service is stopped and removed." if remove_unit() else "No service is installed."
    return [said, *drop_sensor()]


def delete_data(home: Home) -> None:
    """With their copies, and whatever was set aside as damaged."""
    for path in (home.store, home.history):
        remove(*home.state.glob(f"{path.stem}.*"))


def remove_empty_folders(home: Home) -> None:
    remove(home.runtime / FAILED_MARK)
    remove_if_empty(home.runtime, home.state, home.profile.parent)


def start(unit: str) -> None:
    """Start or restart a user unit, in the session that this runs in."""
    user_systemctl("daemon-reload")
    if not desktop_has_target() and (names := _variables_here()):
        user_systemctl("import-environment", *names)
    restart_unit(unit)


def remove_unit() -> bool:
    """Return whether there was one. Its files go first, and with them the lock at its stop."""
    unit = unit_file()
    was_there, wanted = unit.exists(), unit.with_name(f"{TARGET}.wants") / USER_UNIT
    ask("systemctl", "--user", "disable", USER_UNIT)
    remove(wanted, unit, _drop_in_file())
    remove_if_empty(wanted.parent, _drop_in_file().parent)
    for step in (["daemon-reload"], ["stop", USER_UNIT], ["reset-failed", USER_UNIT]):
        ask("systemctl", "--user", *step)
    return was_there


def add_sensor() -> list[str]:
    return _without_failing(install_sensor, "The desktop's sensor is not installed")


def drop_sensor() -> list[str]:
    return _without_failing(remove_sensor, "The desktop's sensor is not removed")


def autostart_advice(unit: str) -> list[str]:
    """Return what to add to a desktop that does not start user units by itself."""
    if desktop_has_target():
        return []
    if not _variables_here():
        return [f"No desktop was found. {unit} starts with the next one that reaches {TARGET}."]
    return [
        "This desktop does not start user units. Add this line to its configuration:",
        f"  {autostart_line(unit)}",
    ]


def autostart_line(unit: str) -> str:
    keyword = "exec-once =" if "HYPRLAND_INSTANCE_SIGNATURE" in os.environ else "exec"
    names = " ".join(_variables_here() or SESSION_VARIABLES)
    start = f"systemctl --user start {unit.removesuffix('.service')}"
    return f"{keyword} systemctl --user import-environment {names} && {start}"


def guardctl_command() -> list[str]:
    """Return what runs this very guardctl, whatever the PATH."""
    for script in (Path(sys.argv[0]), Path(sysconfig.get_path("scripts"), "guardctl")):
        if script.name == "guardctl" and script.is_file():
            return [str(script.absolute())]
    return [sys.executable, "-P", "-m", "substitution_guard"]


def setup_system_command() -> str:
    return shlex.join(["sudo", *guardctl_command(), "setup", "--system"])


def _drop_in_file() -> Path:
    return unit_file().with_name(f"{USER_UNIT}.d") / "paths.conf"


def _drop_in(home: Home) -> str:
    program, *arguments = guardctl_command()
    if home != Home.of_user():
        arguments += ["--home", str(home.profile.parent.absolute())]
    # systemd expands $ in arguments, and nowhere else.
    command = " ".join([_quoted(program), *(_quoted(one).replace("$", "$$") for one in arguments)])
    lines = ["# Written by `guardctl setup`.", _serves(home), "[Service]"]
    for key, verb in (("ExecStart", "run"), ("ExecStopPost", "stopped")):
        lines += [f"{key}=", f"{key}={command} {verb}"]
    # A shell's profile may set these where the user manager does not see them.
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        if value := os.environ.get(name):
            lines.append(f"Environment={_quoted(f'{name}={value}')}")
    return "\n".join(lines) + "\n"


def _quoted(word: str) -> str:
    spelt = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "%": "%%"}
    return f'"{word.translate(str.maketrans(spelt))}"'


def desktop_has_target() -> bool:
    return unit_property(TARGET, "ActiveState") == "active"


def _variables_here() -> list[str]:
    names = [name for name in SESSION_VARIABLES if os.environ.get(name)]
    # It tells X11 from the WAYLAND_DISPLAY of an earlier login, which the manager keeps.
    return names + ["XDG_SESSION_TYPE"] * bool(names and os.environ.get("XDG_SESSION_TYPE"))


def _blindness(home: Home) -> list[str]:
    collectors = (daemon_status(home) or {}).get("collectors", {})
    if (evdev := collectors.get("evdev")) is None or evdev["available"]:
        return []
    return [
        "Outside X11, user mode cannot see the keys or the pointer. System mode can:",
        f"  {setup_system_command()}",
    ]


def _without_failing(step: Callable[[], str | None], failure: str) -> list[str]:
    """The guard works without a sensor."""
    try:
        return (step() or "").splitlines()
    except (GuardError, OSError) as error:
        return f"{failure}: {error}".splitlines()
