"""The termux-services entry, the Termux:Boot script and the shells' start-up script."""

import os
import re
import shlex
import sys
from pathlib import Path

from ....errors import GuardError
from ....shipped import shipped
from ....storage.paths import APPLICATION, Home
from ...home_installation import HomeInstallation, wait_until, xdg_variables
from ...host.changes import Changes, remove, remove_if_empty
from ...host.checks import daemon_status
from ...host.programs import ask
from .. import advice, prefix
from ..shell.block import Block

# runsvdir looks for new services every five seconds.
NOTICED_WITHIN = 7.0
OBEYS_WITHIN = 15
ANSWERS_WITHIN = 45.0

COLLECTED = """\
On this phone the guard collects:
- when keys are pressed in guarded shells, never which, nor at password prompts
- the names of the programs run in those shells, never their arguments
- its position and the Wi-Fi and cells in view, kept only as keyed hashes
- how it moves while it is in use, kept only as statistics of your walk
- if you grant it over adb: which app is in front, and when the phone is locked
- with adb, Shizuku or root: the shape of swipes, and the times of keyboard taps
Nothing leaves the phone."""

NO_SUPERVISOR = "termux-services is not running; a new Termux session starts it"


def service_folder() -> Path:
    return prefix() / "var/service" / APPLICATION


def boot_script() -> Path:
    return Path.home() / ".termux/boot" / APPLICATION


def log_file() -> Path:
    return prefix() / "var/log/sv" / APPLICATION / "current"


def shell_advice() -> str:
    script = shlex.quote(str(_scripts() / "guard-shell.sh"))
    line = f"[ -r {script} ] && . {script}"
    return f"To guard every session, make this the first line of ~/.bashrc or ~/.zshrc:\n  {line}"


def is_running() -> bool:
    return _sv("status").startswith("run:") and not has_failed()


def has_failed() -> bool:
    """Whether the service is resting after a failure."""
    return _failure_mark().exists()


class TermuxInstallation(HomeInstallation):
    collected = COLLECTED

    def check_can_install(self) -> None:
        if not _logger().exists():
            raise GuardError(
                "termux-services is not installed. Run:\n  pkg install termux-services"
            )
        super().check_can_install()

    def _is_installed(self) -> bool:
        return service_folder().exists()

    def _service_runs(self) -> bool:
        return is_running()

    def _install(self) -> list[str]:
        _write_files(self.home)
        said = [f"Wrote the service {service_folder()}, and {boot_script()}."]
        if wait_until(lambda: bool(_sv("status")), NOTICED_WITHIN):
            _start_afresh(self.home)
            said.append("The service has started.")
        else:
            said.append(f"{NO_SUPERVISOR}, and the guard with it.")
        topics = (shell_advice(), advice.BOOT, advice.PERMISSIONS, advice.BATTERY, advice.PHANTOMS)
        return [*said, *(line for topic in topics for line in ("", *topic.split("\n"))), ""]

    def _restart(self) -> None:
        if not _sv("status"):
            raise GuardError(NO_SUPERVISOR)
        _start_afresh(self.home)

    def _remove(self) -> list[str]:
        if (service := service_folder()).exists():
            _sv("force-stop")
            # Out of runsvdir's sight first, or it would supervise the folder again.
            hidden = service.with_name(f".{APPLICATION}")
            remove(hidden)
            service.rename(hidden)
            ask("sv", "exit", str(hidden))
            wait_until(lambda: ask("sv", "status", str(hidden)) is None, OBEYS_WITHIN)
            remove(hidden, log_file().parent)
            said = ["Stopped and removed the service, its log and its scripts."]
            said.append("The line for guard-shell.sh in ~/.bashrc now does nothing, and can go.")
        else:
            said = ["The service is not installed."]
        remove(boot_script(), _scripts())
        remove_if_empty(boot_script().parent)
        Block(self.home).keep(False)
        return said


def _write_files(home: Home) -> None:
    service, sensors = service_folder(), shipped("sensors")
    blanks = _blanks(home)
    with Changes() as changes:
        # runit may start a service as soon as it sees the folder.
        changes.write(service / "down", b"")
        if not (service / "log/run").is_symlink():
            changes.link(service / "log/run", _logger())
        for template, target in {
            "service-finish": service / "finish",
            "service-run": service / "run",
            "boot": boot_script(),
            "guard-shell.sh": _scripts() / "guard-shell.sh",
        }.items():
            text = (sensors / "termux" / template).read_text()
            filled = re.sub(r"@([A-Z]+)@", lambda blank: blanks[blank[1]], text)
            changes.write(target, os.fsencode(filled), 0o700)
        for hook in ("guard.bash", "guard.zsh"):
            changes.write(_scripts() / hook, (sensors / "shell" / hook).read_bytes())
    remove(service / "down")


def _blanks(home: Home) -> dict[str, str]:
    places = xdg_variables()
    if home != Home.of_user():
        places["GUARDCTL_HOME"] = str(home.profile.parent.absolute())
    exports = (f"export {name}={shlex.quote(place)}" for name, place in places.items())
    return {
        "SHELL": str(prefix() / "bin/sh"),
        "PREFIX": shlex.quote(str(prefix())),
        "PYTHON": shlex.quote(sys.executable),
        "SCRIPTS": shlex.quote(str(_scripts())),
        "PLACES": "\n".join(exports),
    }


def _start_afresh(home: Home) -> None:
    """runit knows only that the script has started, so wait for the guard itself."""

    def has_tried() -> bool:
        # Asked each time: sv drops an "up" while a new supervisor has yet to read the stop.
        _sv("up")
        return has_failed() or _knows_its_level(home)

    _sv("force-stop")
    remove(_failure_mark())
    wait_until(has_tried, ANSWERS_WITHIN)
    if daemon_status(home) is None:
        raise GuardError(f"the service is installed, but does not start. See {log_file()}")


def _knows_its_level(home: Home) -> bool:
    status = daemon_status(home)
    return status is not None and status["platform"]["can_lock"] is not None


def _scripts() -> Path:
    """Copies, since the package's own folder moves with every new Python."""
    return prefix() / "share" / APPLICATION


def _logger() -> Path:
    return prefix() / "share/termux-services/svlogger"


def _failure_mark() -> Path:
    return service_folder() / "failed"


def _sv(action: str) -> str:
    """Return what runit says, or "" if it failed."""
    return ask("sv", "-w", str(OBEYS_WITHIN), action, str(service_folder())) or ""
