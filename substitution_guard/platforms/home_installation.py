"""The steps of `setup`, `restart` and `uninstall` for a guard that runs as its owner."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cache

from ..control.client import connect
from ..errors import GuardError, NotRunning
from ..profile.files import load_profile, own_profile
from ..storage.paths import Home
from .host.changes import remove_if_empty
from .host.installation import ChoosePin, PinStore, delete_data


class HomeInstallation(ABC):
    """A subclass deals with whatever keeps the guard running: systemd, a script or runit."""

    def __init__(self, home: Home) -> None:
        self.home = home

    @abstractmethod
    def _is_installed(self) -> bool: ...

    @abstractmethod
    def _service_runs(self) -> bool: ...

    @abstractmethod
    def _install(self) -> list[str]:
        """Write the service's files, and start or restart it."""

    @abstractmethod
    def _restart(self) -> None: ...

    @abstractmethod
    def _remove(self) -> list[str]: ...

    def check_can_install(self) -> None:
        load_profile(own_profile(self.home.profile))  # With a bad one, the service would not start.
        self._check_is_the_only_guard()

    def install(self, store: PinStore, choose_pin: ChoosePin) -> list[str]:
        # The PIN is chosen first, so that a bad one changes nothing. But a running guard may be
        # of another version, which approves a stop and will not even say whether it has a PIN.
        choose_once = cache(choose_pin)
        if not self._service_runs():
            choose_once()
        with store.stop_approved():
            said = self._install()
        if (pin := choose_once()) is not None:
            store.set_pin(pin)
        return said

    def restart(self, store: PinStore) -> list[str]:
        if not self._is_installed():
            raise GuardError("the service is not installed. Run:\n  guardctl setup")
        self._check_is_the_only_guard()
        with store.stop_approved():
            self._restart()
        return []

    def uninstall(self, store: PinStore, purge: bool) -> Iterator[str]:
        home = self.home
        self._check_is_the_only_guard()
        with store.stop_approved():
            yield from self._remove()
        if purge:
            delete_data(home)
            home.profile.unlink(missing_ok=True)
            remove_if_empty(home.runtime, home.state, home.profile.parent)
            yield "The models, the history, the PIN and the profile are deleted."
        elif home.store.exists():
            yield f"What was learnt stays in {home.state}, and so does any PIN. To delete them:"
            yield "  guardctl uninstall --purge"

    def _check_is_the_only_guard(self) -> None:
        if not self._service_runs() and guard_listens(self.home):
            raise GuardError("a guard that was started by hand is running; stop it, and try again")


def guard_listens(home: Home) -> bool:
    """It asks the guard nothing, so it also finds one of another version."""
    try:
        connect(home).close()
    except NotRunning:
        return False
    return True


def xdg_variables() -> dict[str, str]:
    """A shell's profile may set these where whatever starts the guard does not see them."""
    names = ("XDG_CONFIG_HOME", "XDG_STATE_HOME")
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (is_true := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return is_true
