"""User mode: a user unit, and GNOME's extension. Everything here runs as the owner."""

import json
import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ....errors import GuardError
from ....shipped import shipped
from ....storage.paths import Home, user_config_path
from ...home_installation import HomeInstallation, xdg_variables
from ...host.changes import Changes, remove, remove_if_empty
from ...host.checks import daemon_status
from ...host.programs import ask
from .. import session
from ..desktops.catalogue import DESKTOPS, SESSION_VARIABLES, current_desktop
from ..desktops.gnome import GNOME
from ..lifecycle.units import (
    FAILED_MARK,
    USER_UNIT,
    guardctl_command,
    restart_unit,
    runs_from_package,
    setup_system_command,
    unit_property,
    user_systemctl,
)
from . import gnome_extension
from .prompt_check import prompt_advice
from .script_copies import remove_copies, stable_path
from .shell_hook import add_hook, hook_offer, refresh_hooks, remove_hooks

TARGET = "graphical-session.target"
WARNER = "warn-if-broken.sh"
_SERVES = "# Its state is in "
COLLECTED = """\
On this machine the guard collects:
- how long keys are held, and the gaps between them, as unordered statistics
- the shape of pointer strokes, never where they are on the screen
- which application has the focus, never a window's title
- the Wi-Fi access points in view, kept only as keyed hashes
It never stores what you type, and nothing leaves the machine.
When the behaviour is not yours it asks for a PIN, and failing that locks the screen."""
AUTO_TYPE = (
    "A password manager's auto-type, dictation or a YubiKey types faster than fingers can, so the "
    "guard will ask for the PIN. Give it, and then excuse that device's short bursts with:",
    "  guardctl exempt",
)
NO_MANAGER = (
    "systemd's user manager does not answer, so no service can be installed. Run this from your "
    "own desktop, without sudo"
)


def unit_file() -> Path:
    return user_config_path() / "systemd/user" / USER_UNIT


def has_unit() -> bool:
    """With the package, the unit itself is the package's, and only the drop-in is the user's."""
    return unit_file().exists() or _drop_in_file().exists()


class DesktopInstallation(HomeInstallation):
    """What user mode does, with systemd or without."""

    collected = COLLECTED

    def shell_hook_offer(self) -> str | None:
        return hook_offer()

    def add_shell_hook(self) -> list[str]:
        if not (options := self.home.options):
            return add_hook()
        folder = shlex.quote(options[-1])
        return [*add_hook(), "It finds this guard only with:", f"  export GUARDCTL_HOME={folder}"]

    def _remove(self) -> list[str]:
        was_there = self._remove_service()
        remove(self.home.runtime / FAILED_MARK)
        said = "The service is stopped and removed." if was_there else "No service is installed."
        return [said, *remove_extras()]

    def _remove_service(self) -> bool:
        return remove_unit()


class UserInstallation(DesktopInstallation):
    def check_can_install(self) -> None:
        super().check_can_install()
        if unit_property(USER_UNIT, "ActiveState") is None:
            raise GuardError(NO_MANAGER)

    def _is_installed(self) -> bool:
        return has_unit()

    def _service_runs(self) -> bool:
        # Not its state: a unit that is starting or stopping may answer too.
        return unit_property(USER_UNIT, "MainPID") not in (None, "0")

    def _install(self) -> list[str]:
        with Changes() as changes:
            if is_upgrade := has_unit():
                changes.on_failure(start, USER_UNIT)
            changes.on_failure(user_systemctl, "daemon-reload")
            if runs_from_package():
                changes.delete(unit_file())
            else:
                changes.write(unit_file(), (shipped("systemd") / USER_UNIT).read_bytes())
            warner = stable_path(changes, "systemd", WARNER)
            changes.write(_drop_in_file(), _drop_in(self.home, warner).encode())
            if not is_upgrade:
                changes.on_failure(remove_unit)
            user_systemctl("reenable", USER_UNIT)
            start(USER_UNIT)
        refresh_hooks()
        said = [f"Installed and started {USER_UNIT}.", *finish_desktop()]
        return said + autostart_advice(USER_UNIT) + _input_advice(self.home)

    def _restart(self) -> None:
        start(USER_UNIT)

    def _check_is_the_only_guard(self) -> None:
        check_home(self.home)
        super()._check_is_the_only_guard()


def check_home(home: Home, written: Path | None = None) -> None:
    """A user has one unit, and only the PIN of the home that it serves may change it."""
    written = written or _drop_in_file()
    for line in written.read_text().splitlines() if written.exists() else ():
        if line.startswith(_SERVES) and line != serves(home):
            raise GuardError(
                f"the installed service keeps its state in {line.removeprefix(_SERVES)}, not in "
                f"{home.state}. Give the --home that it was set up with"
            )


def serves(home: Home) -> str:
    return _SERVES + json.dumps(str(home.state.resolve()))


def start(unit: str) -> None:
    """Start or restart a user unit, in the session that this runs in."""
    user_systemctl("daemon-reload")
    if not desktop_has_target() and (names := _variables_here()):
        user_systemctl("import-environment", *names)
    restart_unit(unit)


def remove_unit() -> bool:
    """Return whether there was one. Its files go first, and with them the lock at its stop."""
    unit = unit_file()
    was_there, wanted = has_unit(), unit.with_name(f"{TARGET}.wants") / USER_UNIT
    ask("systemctl", "--user", "disable", USER_UNIT)
    remove(wanted, unit, _drop_in_file())
    remove_if_empty(wanted.parent, _drop_in_file().parent)
    for step in (["daemon-reload"], ["stop", USER_UNIT], ["reset-failed", USER_UNIT]):
        ask("systemctl", "--user", *step)
    return was_there


def finish_desktop() -> list[str]:
    """Do what either mode needs in the session, and say what the owner should know of it."""
    return [*add_extension(), *prompt_advice(), *AUTO_TYPE]


def add_extension() -> list[str]:
    session.adopt_wayland_display()
    is_gnome = current_desktop().name == GNOME.name
    # On X11 the server tells the focus, but the extension also shows the icon.
    return _without_failing(gnome_extension.install, "installed") if is_gnome else []


def remove_extras() -> list[str]:
    """Remove what set-up put in the owner's home besides the service."""
    said = [*_without_failing(gnome_extension.remove, "removed"), *remove_hooks()]
    remove_copies()
    return said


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
    names = " ".join(_variables_here() or SESSION_VARIABLES)
    start = f"systemctl --user start {unit.removesuffix('.service')}"
    return configuration_line(f"systemctl --user import-environment {names} && {start}")


def configuration_line(command: str) -> str:
    here = (one for one in DESKTOPS if os.environ.keys() & one.variables)
    line = next((one.autostart for one in here if one.autostart), "exec {}".format)
    return line(command)


def installed_command() -> list[str]:
    """Return the guardctl that the unit runs, which need not be this one."""
    with suppress(OSError, ValueError):
        for line in _drop_in_file().read_text().splitlines():
            if line.startswith('ExecStart="'):
                command = line.removeprefix("ExecStart=").removesuffix(" run")
                return shlex.split(command.replace("%%", "%"))
    return guardctl_command()


def _drop_in_file() -> Path:
    return unit_file().with_name(f"{USER_UNIT}.d") / "paths.conf"


def _drop_in(home: Home, warner: Path) -> str:
    program, *options = guardctl = guardctl_command() + home.options
    lines = ["# Written by `guardctl setup`.", serves(home), "[Service]"]
    lines += ["ExecStart=", f"ExecStart={_command_line(*guardctl)} run", "ExecStopPost="]
    # With the dash, the next line runs even if this one cannot.
    lines.append(f"ExecStopPost={_command_line(f'-{program}', *options)} stopped")
    lines.append(f"ExecStopPost={_command_line('/bin/sh', str(warner), *guardctl)}")
    lines += [
        "Environment=" + _quoted(f"{name}={value}") for name, value in xdg_variables().items()
    ]
    return "\n".join(lines) + "\n"


def _command_line(program: str, *arguments: str) -> str:
    # systemd expands $ in arguments, and nowhere else.
    return " ".join([_quoted(program), *(_quoted(one).replace("$", "$$") for one in arguments)])


def _quoted(word: str) -> str:
    spelt = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "%": "%%"}
    return f'"{word.translate(str.maketrans(spelt))}"'


def desktop_has_target() -> bool:
    return unit_property(TARGET, "ActiveState") == "active"


def _variables_here() -> list[str]:
    names = [name for name in SESSION_VARIABLES if os.environ.get(name)]
    # It tells X11 from the WAYLAND_DISPLAY of an earlier login, which the manager keeps.
    return names + ["XDG_SESSION_TYPE"] * bool(names and os.environ.get("XDG_SESSION_TYPE"))


def _input_advice(home: Home) -> list[str]:
    collectors = (daemon_status(home) or {}).get("collectors", {})
    if (evdev := collectors.get("evdev")) is None or evdev["available"]:
        return []
    return [
        "Outside X11, user mode cannot see the keys or the pointer. System mode can:",
        f"  {setup_system_command()}",
    ]


def _without_failing(step: Callable[[], str | None], done: str) -> list[str]:
    """The guard works without the extension."""
    try:
        return (step() or "").splitlines()
    except (GuardError, OSError) as error:
        return f"The GNOME extension is not {done}: {error}".splitlines()
