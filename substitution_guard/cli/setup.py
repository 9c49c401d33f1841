"""`guardctl setup`, `restart` and `uninstall`: in user mode, in system mode and on Termux."""

import os
import shlex
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from ..errors import BadInput, GuardError
from ..platforms.host.changes import Changes
from ..platforms.host.checks import daemon_status
from ..platforms.host.control import request
from ..platforms.linux.setup import user
from ..storage.paths import Home, is_termux
from .pin import open_store, read_new_pin
from .store_client import StoreClient
from .views.output import echo_lines, echo_wrapped
from .views.wording import printable

if TYPE_CHECKING:
    from ..platforms.linux.setup.system import Installation

COLLECTED = """\
On this machine the guard collects:
- how long keys are held, and the gaps between them, as unordered statistics
- the shape of pointer strokes, never where they are on the screen
- which application has the focus, never a window's title
- the Wi-Fi access points in view, kept only as keyed hashes
It never stores what you type, and nothing leaves the machine.
When the behaviour is not yours it asks for a PIN, and failing that locks the screen."""
WHY_A_PIN = "Choose a PIN. It answers an alarm, and is needed to pause or weaken the guard."
WILL_LOCK = "The screen will now lock, to prove that it can. Unlock it as you always do."
CANNOT_LOCK = "the guard is installed, but could not lock. For the fix:\n  guardctl doctor"

owner_option = click.option(
    "--owner", metavar="NAME", help="In system mode, whose guard; by default, whoever ran sudo."
)


@click.command(epilog="Example: guardctl setup --yes --no-lock-test <pin.txt")
@click.option("--system", is_flag=True, help="Install system mode, which Wayland needs.")
@owner_option
@click.option("--yes", "-y", is_flag=True, help="Consent, and ask nothing but the PIN.")
@click.option(
    "--no-pin", is_flag=True, help="Set no PIN. On a desktop an alarm then locks at once."
)
@click.option("--no-lock-test", is_flag=True, help="Do not lock the screen to prove it.")
@click.pass_obj
def setup(
    home: Home, system: bool, owner: str | None, yes: bool, no_pin: bool, no_lock_test: bool
) -> None:
    """Install the guard as a service, or upgrade it.

    It says what is collected, asks for your consent and a PIN, starts the service, and proves
    one real lock. Without a terminal it needs --yes, and reads the PIN as a line on stdin: the
    current one if there is one, else the new. System mode keeps a PIN without asking for it.
    """
    if system or owner or home.system_owner:
        home = _set_up_system(_installation(home, owner, installed=False), yes, no_pin)
    elif is_termux():
        _set_up_termux(home, yes, no_pin)
    else:
        _set_up_user(home, yes, no_pin)
    _prove_lock(home, is_wanted=not no_lock_test, asks=not yes)
    echo_wrapped("It guards once it has learnt you. Follow that with: guardctl status")


@click.command(epilog="Example: guardctl restart")
@owner_option
@click.pass_obj
def restart(home: Home, owner: str | None) -> None:
    """Restart the service without locking the screen.

    It asks for the PIN. In system mode it needs sudo instead.
    """
    if owner or home.system_owner:
        _say([*_installation(home, owner).restart(), "The service has restarted."])
    elif is_termux():
        from ..platforms.android import setup as termux

        open_store(home).approve_stop()
        _say(termux.restart(home))
    else:
        user.check_is_installed()
        user.check_home(home)
        open_store(home).approve_stop()
        _say(user.restart())


@click.command(epilog="Example: guardctl uninstall --purge")
@owner_option
@click.option("--purge", is_flag=True, help="Also delete the models, history and profile.")
@click.pass_obj
def uninstall(home: Home, owner: str | None, purge: bool) -> None:
    """Undo what setup did.

    What has been learnt is kept, unless you give --purge. It asks for the PIN. In system mode it
    needs sudo instead.
    """
    if owner or home.system_owner:
        _say(_installation(home, owner).uninstall(purge))
        return
    client = open_store(home)
    if is_termux():
        from ..platforms.android import setup as termux

        termux.check_none_by_hand(home)
        client.approve_stop()
        _say(termux.uninstall(home))
    else:
        user.check_home(home)
        user.check_none_by_hand(home)
        client.approve_stop()
        _say(user.uninstall())
    if purge:
        user.delete_data(home)
        home.profile.unlink(missing_ok=True)
        user.remove_empty_folders(home)
        _say(["The models, the history, the PIN and the profile are deleted."])
    elif home.store.exists():
        client.set_pin(None)
        _say(
            [
                f"What was learnt stays in {home.state}. To delete it:",
                "  guardctl uninstall --purge",
            ]
        )


def _set_up_user(home: Home, yes: bool, no_pin: bool) -> None:
    user.check_can_install(home)
    _ask_consent(COLLECTED, yes)
    client = open_store(home)
    pin = _approve_or_choose_pin(client, no_pin)
    with Changes() as changes:
        said = user.install(home, changes)
        _set_pin(client, pin)
    _say(said)


def _set_up_termux(home: Home, yes: bool, no_pin: bool) -> None:
    from ..platforms.android import setup as termux

    termux.check_can_install(home)
    _ask_consent(termux.COLLECTED, yes)
    client = open_store(home)
    # First, since runit may start the guard at any time after.
    _set_pin(client, _approve_or_choose_pin(client, no_pin))
    _say(termux.install(home))


def _set_up_system(installation: "Installation", yes: bool, no_pin: bool) -> Home:
    home = installation.home
    installation.check_can_install()
    _ask_consent(COLLECTED, yes)
    with Changes() as changes:
        said = installation.install(changes)
        # Only now is it known whether a PIN came along, from user mode or an earlier installation.
        client = open_store(home)
        if not (no_pin or client.has_pin()):
            client.set_pin(_choose_pin())
    _say([*said, *installation.enter_session()])
    return home


def _installation(home: Home, owner: str | None, installed: bool = True) -> "Installation":
    if is_termux():
        raise BadInput("Android has no system mode")
    if home not in (Home.of_user(), Home.at(None)):
        raise BadInput("system mode keeps its own folders, so it takes no --home")
    from ..platforms.linux.setup.system import COPY, Installation

    if os.geteuid() != 0:
        # sudo has a PATH of its own. Only set-up has reason to run what the owner could change.
        program = [str(COPY / "bin/guardctl")] if installed else user.guardctl_command()
        command = shlex.join(["sudo", *program, *sys.argv[1:]])
        raise GuardError(f"system mode needs root. Run:\n  {command}")
    if not (name := owner or os.environ.get("SUDO_USER")):
        raise BadInput("say whose guard this is: --owner NAME")
    installation = Installation(name)
    if installed and not installation.exists:
        raise GuardError(f"system mode is not installed for {name}")
    return installation


def _ask_consent(collected: str, is_given: bool) -> None:
    _say([*collected.splitlines(), ""])
    if is_given:
        return
    if not sys.stdin.isatty():
        raise BadInput("there is no terminal to ask for consent at; give it with --yes")
    if not click.confirm("Install it?", err=True):
        raise GuardError("nothing was installed")


def _approve_or_choose_pin(client: StoreClient, no_pin: bool) -> str | None:
    """Return a new PIN, if there is none. A guard that is running may be stopped afterwards."""
    pin = None if no_pin or client.has_pin() else _choose_pin()
    client.approve_stop()
    return pin


def _choose_pin() -> str:
    if sys.stdin.isatty():
        echo_wrapped(WHY_A_PIN)
        return read_new_pin()
    try:
        return read_new_pin()
    except BadInput as error:
        raise BadInput(f"{error}; give one as a line on stdin, or use --no-pin") from None


def _set_pin(client: StoreClient, pin: str | None) -> None:
    if pin is not None:
        client.set_pin(pin)


def _prove_lock(home: Home, is_wanted: bool, asks: bool) -> None:
    status = daemon_status(home)
    can_lock = status and all(status["platform"].get(key, True) for key in ("display", "can_lock"))
    if is_wanted and can_lock:
        echo_wrapped(WILL_LOCK)
        if not asks or click.confirm("Go on?", default=True, err=True):
            if not request(home, "lock", patience=None)["locked"]:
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
