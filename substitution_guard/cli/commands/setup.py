"""`guardctl setup`, `restart` and `uninstall`: in user mode, in system mode and on Termux."""

import os
import shlex
import sys
from collections.abc import Iterable

import click

from ...control import protocol
from ...control.client import request
from ...errors import BadInput, GuardError
from ...platforms.host.checks import IF_UNSEEN, daemon_status
from ...platforms.host.installation import HasShellHook, Installation
from ...platforms.host.programs import become
from ...platforms.linux.lifecycle.units import guardctl_command, has_package, system_guardctl
from ...storage.paths import Home, is_termux
from ..client import Client
from ..own_profile import changed_content, extending, put_in_force
from ..secrets import read_new_pin
from ..views.output import echo_lines, echo_wrapped
from ..views.wording import printable

PROFILES = {
    "balanced": "asks for the PIN when it thinks that you are a stranger, or does not recognise "
    "you after a pause. It stops most short visits, and asks you about once a day.",
    "strict": "asks sooner, after shorter pauses. It stops more visits, and asks you more often.",
    "relaxed": "waits for more evidence and longer pauses, and always asks before it locks.",
    "observe": "learns and judges, but never asks or locks.",
}
WHY_SYSTEM_MODE = (
    "System mode is safer. In user mode anybody at your desk can read what the guard has learnt, "
    "crack a short PIN or feed it events, and on Wayland it sees no input."
)
WHY_A_PIN = "Choose a PIN. It answers an alarm, and is needed to pause or weaken the guard."
WHY_A_HOOK = (
    "A hook in your shell can tell the guard the name of each program that you run there, and "
    "never its arguments. That helps it to notice a stranger in a terminal."
)
WILL_LOCK = "The screen will now lock, to prove that it can. Unlock it as you always do."
CANNOT_LOCK = f"the guard is installed, but could not lock. {IF_UNSEEN} See:\n  guardctl doctor"

owner_option = click.option(
    "--owner", metavar="NAME", help="In system mode, whose guard; by default, whoever ran sudo."
)


@click.command(epilog="Example: guardctl setup --yes --no-lock-test <pin.txt")
@click.option(
    "--system/--user",
    default=None,
    help="Install system mode, which Wayland needs, or user mode. At a terminal it proposes the "
    "first; otherwise it takes the second.",
)
@owner_option
@click.option("--yes", "-y", is_flag=True, help="Consent, and ask nothing but the PIN.")
@click.option(
    "--no-pin", is_flag=True, help="Set no PIN. On a desktop an alarm then locks at once."
)
@click.option("--profile", type=click.Choice(list(PROFILES)), help="Put this profile in force.")
@click.option(
    "--shell-hook/--no-shell-hook",
    default=None,
    help="Have your shell report the names of the programs that you run. By default it asks.",
)
@click.option("--no-lock-test", is_flag=True, help="Do not lock the screen to prove it.")
@click.pass_obj
def setup(
    home: Home,
    system: bool | None,
    owner: str | None,
    yes: bool,
    no_pin: bool,
    profile: str | None,
    shell_hook: bool | None,
    no_lock_test: bool,
) -> None:
    """Install the guard as a service, or upgrade it.

    It says what is collected, asks for your consent, a profile and a PIN, starts the service,
    offers the shell hook, and proves one real lock. With no systemd it writes an autostart entry.

    Without a terminal it needs --yes, and reads the PIN as a line on stdin: the
    current one if there is one, else the new. System mode keeps a PIN without asking for it.
    """
    if system is False and (owner or home.system_owner):
        raise BadInput("--user takes no --owner, and needs system mode to be uninstalled first")
    if system is None and not (yes or owner or is_termux()) and sys.stdin.isatty():
        _propose_system_mode(home)
    installation = _installation(home, owner, bool(system), installed=False)
    if shell_hook and not isinstance(installation, HasShellHook):
        raise BadInput("here the line for guard-shell.sh loads the hook; set-up prints it")
    installation.check_can_install()
    _ask_consent(installation.collected, yes)
    if not (profile or yes or installation.home.profile.exists()):
        profile = _choose_profile()
    store = Client(installation.home)
    _say(installation.install(store, lambda: None if no_pin or store.has_pin() else _choose_pin()))
    if profile is not None:
        content = changed_content(store, extending(profile))
        put_in_force(store, content)
    if isinstance(installation, HasShellHook) and (
        shell_hook or (shell_hook is None and not yes and _wants_shell_hook(installation))
    ):
        _say(installation.add_shell_hook())
    _prove_lock(installation.home, is_wanted=not no_lock_test, asks=not yes)
    echo_wrapped(
        "It learns you as you work. Follow that with guardctl status, and read on with: "
        "guardctl manual first-days"
    )


@click.command(epilog="Example: guardctl restart")
@owner_option
@click.pass_obj
def restart(home: Home, owner: str | None) -> None:
    """Restart the service without locking the screen.

    It asks for the PIN. In system mode it needs sudo instead.
    """
    installation = _installation(home, owner)
    _say([*installation.restart(Client(installation.home)), "The service has restarted."])


@click.command(epilog="Example: guardctl uninstall --purge")
@owner_option
@click.option("--purge", is_flag=True, help="Also delete the models, history, PIN and profile.")
@click.pass_obj
def uninstall(home: Home, owner: str | None, purge: bool) -> None:
    """Undo what setup did.

    What has been learnt is kept, and the PIN that protects it, unless you give --purge. It asks
    for the PIN. In system mode it needs sudo instead.
    """
    installation = _installation(home, owner)
    _say(installation.uninstall(Client(installation.home), purge))


def _installation(
    home: Home, owner: str | None, system: bool = False, installed: bool = True
) -> Installation:
    """Each is imported only if chosen: a phone lacks the desktop's libraries."""
    if system or owner or home.system_owner:
        return _system_installation(home, owner, installed)
    if is_termux():
        from ...platforms.android.setup.installation import TermuxInstallation

        return TermuxInstallation(home)
    from ...platforms.linux.setup.autostart import AutostartInstallation, uses_autostart
    from ...platforms.linux.setup.user import UserInstallation

    return AutostartInstallation(home) if uses_autostart() else UserInstallation(home)


def _system_installation(home: Home, owner: str | None, installed: bool) -> Installation:
    if is_termux():
        raise BadInput("Android has no system mode")
    if home not in (Home.of_user(), Home.at(None)):
        raise BadInput("system mode keeps its own folders, so it takes no --home")
    from ...platforms.linux.setup.system import SystemInstallation

    if os.geteuid() != 0:
        raise GuardError(f"system mode needs root. Run:\n  {shlex.join(_with_sudo(installed))}")
    if not (name := owner or os.environ.get("SUDO_USER")):
        raise BadInput("say whose guard this is: --owner NAME")
    installation = SystemInstallation(name)
    if installed and not installation.exists:
        raise GuardError(f"system mode is not installed for {name}")
    return installation


def _with_sudo(installed: bool) -> list[str]:
    """sudo has a PATH of its own. Only set-up has reason to run what the owner could change."""
    program = [system_guardctl()] if installed or has_package() else guardctl_command()
    return ["sudo", *program, *sys.argv[1:]]


def _propose_system_mode(home: Home) -> None:
    """Return only if user mode is to be installed."""
    from ...platforms.linux.setup.proposal import can_propose_system_mode

    try:
        if not can_propose_system_mode(home):
            return
    except GuardError as why:
        _say([WHY_SYSTEM_MODE, *f"This will be user mode, because {why}".splitlines(), ""])
        return
    command = [*_with_sudo(installed=False), "--system"]
    _say([WHY_SYSTEM_MODE, "It needs root, so this would run:", f"  {shlex.join(command)}"])
    if click.confirm("Use system mode?", default=True, err=True):
        become(command)


def _ask_consent(collected: str, is_given: bool) -> None:
    _say([*collected.splitlines(), ""])
    if is_given:
        return
    if not sys.stdin.isatty():
        raise BadInput("there is no terminal to ask for consent at; give it with --yes")
    if not click.confirm("Install it?", err=True):
        raise GuardError("nothing was installed")


def _choose_profile() -> str | None:
    """Return None for the default, which needs no file."""
    _say(["", *(f"{name} {what}" for name, what in PROFILES.items()), ""])
    choices = click.Choice(list(PROFILES))
    chosen: str = click.prompt("Profile", "balanced", type=choices, show_choices=False, err=True)
    return None if chosen == "balanced" else chosen


def _wants_shell_hook(installation: HasShellHook) -> bool:
    if (path := installation.shell_hook_offer()) is None:
        return False
    echo_wrapped(WHY_A_HOOK)
    return click.confirm(f"Add it to {printable(path)}?", err=True)


def _choose_pin() -> str:
    if sys.stdin.isatty():
        echo_wrapped(WHY_A_PIN)
        return read_new_pin()
    try:
        return read_new_pin()
    except BadInput as error:
        raise BadInput(f"{error}; give one as a line on stdin, or use --no-pin") from None


def _prove_lock(home: Home, is_wanted: bool, asks: bool) -> None:
    status = daemon_status(home)
    can_lock = status and all(status["platform"].get(key, True) for key in ("display", "can_lock"))
    if is_wanted and can_lock:
        echo_wrapped(WILL_LOCK)
        if not asks or click.confirm("Go on?", default=True, err=True):
            if not request(home, protocol.Lock(), patience=None):
                raise GuardError(CANNOT_LOCK)
            echo_wrapped("The lock works.")
            return
    where = "Run" if is_termux() else "From your desktop, run"
    _say([f"No lock has been tried. {where}:", "  guardctl doctor --lock"])


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        if line.startswith(" "):  # To be copied, so in one piece.
            echo_lines([printable(line)])
        else:
            echo_wrapped(line)
