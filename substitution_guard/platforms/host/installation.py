"""What `setup`, `restart` and `uninstall` need of a way of installing the guard."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Protocol, runtime_checkable

from ...storage.paths import Home
from .changes import remove

# Asks for a new PIN, unless one is set or none is wanted.
ChoosePin = Callable[[], str | None]


class PinStore(Protocol):
    """Each of these asks for the PIN, if one is set."""

    def stop_approved(self) -> AbstractContextManager[None]: ...
    def set_pin(self, new: str | None) -> None: ...


class Installation(Protocol):
    """Each action gives lines for the user. One that is indented is a command, to be copied."""

    home: Home
    # What the owner is asked to consent to.
    collected: str

    def check_can_install(self) -> None: ...
    def install(self, store: PinStore, choose_pin: ChoosePin) -> Iterable[str]: ...
    def restart(self, store: PinStore) -> Iterable[str]: ...
    def uninstall(self, store: PinStore, purge: bool) -> Iterable[str]: ...


@runtime_checkable
class HasShellHook(Protocol):
    def shell_hook_offer(self) -> str | None:
        """Return the start-up file that could load the hook, unless it does."""

    def add_shell_hook(self) -> Iterable[str]: ...


def delete_data(home: Home) -> None:
    """With their copies, and whatever was set aside as damaged."""
    for path in (home.store, home.history):
        remove(*home.state.glob(f"{path.stem}.*"))
    remove(home.signpost)  # A crash leaves it.
