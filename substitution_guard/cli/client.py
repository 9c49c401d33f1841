"""How commands make requests: of the guard if it runs, and else of the stored data directly.

Either way the PIN is checked, and counted, by whichever of them holds the store.
"""

from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar, cast

from ..control import protocol
from ..control.address import instance_lock
from ..control.client import PATIENCE, request
from ..control.operations import Operations
from ..errors import GuardError, NeedsPin, NotRunning
from ..platforms.host.garbage import lasting
from ..storage.bundle import from_bundle, to_bundle
from ..storage.history import ALL_ENTRIES, Entry, History, Past, Stretch, read_snapshot
from ..storage.paths import Home, make_private
from ..storage.pin_gate import PinGate
from ..storage.store import Contents, Store
from .secrets import read_secret
from .views.output import echo_error

Result = TypeVar("Result")

# The daemon saves twice a minute at most, so losing this many races means something else.
ATTEMPTS = 3


class Client:
    def __init__(self, home: Home, warn: Callable[[str], None] = echo_error) -> None:
        self.home, self._warn = home, warn
        self._store, self._history = Store(home.store, warn), History(home.history, warn)
        self._pin: str | None = None

    def ask(
        self, message: protocol.Request[Result], body: bytes = b"", waits: bool = False
    ) -> Result:
        """Ask for the PIN only if it is wanted. If it `waits`, somebody is to answer a prompt."""
        message.pin = self._pin
        try:
            return self._send(message, body, waits)
        except NeedsPin:
            message.pin = self._pin = read_secret("Current PIN")
            return self._send(message, body, waits)

    def authorise(self) -> None:
        """Ask for the PIN now, before work that would be wasted without it."""
        self.ask(protocol.Authorise())

    @contextmanager
    def stop_approved(self) -> Iterator[None]:
        """A guard may outlive the stop, if that fails or is its agent's. The next must lock."""
        self.ask(protocol.ApproveStop())
        try:
            yield
        finally:
            with suppress(GuardError):
                self.ask(protocol.EndApproval())

    def has_pin(self) -> bool:
        return self.ask(protocol.HasPin())

    def set_pin(self, new: str | None) -> None:
        self.ask(protocol.SetPin(new))
        self._pin = new

    def read_models(self) -> Contents:
        return from_bundle(b64decode(self.ask(protocol.ReadModels())))

    def read_snapshot(self, ago: float) -> tuple[int, Contents]:
        t, bundle = self.ask(protocol.ReadSnapshot(ago))
        return t, from_bundle(b64decode(bundle))

    def write_models(self, contents: Contents, why: protocol.ModelChange) -> bool:
        bundle = to_bundle(contents)
        return self.ask(protocol.WriteModels(len(bundle), why), bundle)

    def change_models(
        self, why: protocol.ModelChange, change: Callable[[Contents], Contents]
    ) -> Contents:
        for _ in range(ATTEMPTS):
            if self.write_models(changed := change(self.read_models()), why):
                return changed
        raise GuardError("the stored models keep changing; try again")

    def past(self, stretch: Stretch = ALL_ENTRIES) -> Past:
        found = self.ask(protocol.ReadHistory(*stretch))
        if found["fault"]:
            self._warn(found["fault"])
        entries, alarms, journal = found["unsaved"]
        unsaved = Past([Entry(*row) for row in entries], alarms, journal)
        with lasting():
            return read_snapshot(b64decode(found["snapshot"])).followed_by(unsaved)

    def _send(self, message: protocol.Request[Result], body: bytes, waits: bool) -> Result:
        try:
            return request(self.home, message, [body], None if waits else 4 * PATIENCE)
        except NotRunning:
            if self.home.system_owner or not isinstance(message, protocol.StoreRequest):
                raise
            with suppress(BlockingIOError):
                return cast(Result, self._perform(message, body))
            raise GuardError("the guard is just starting; try again") from None

    def _perform(self, message: protocol.StoreRequest[Any], body: bytes) -> object:
        with ExitStack() as held:
            if isinstance(message, protocol.SetPin | protocol.UseProfile):
                # A guard reads these only as it starts, so none may start meanwhile.
                make_private(self.home.state)
                held.enter_context(instance_lock(self.home))
            gate = PinGate(self._store)
            if message.needs_pin:
                gate.require(message.pin, message.command)
            operations = Operations(self.home, self._store, self._history, gate, self._history.note)
            return operations.perform(message, body)
