"""How commands reach what is stored: through the daemon if it runs, else directly.

Either way the PIN is checked, and counted, by whichever of them holds the store.
"""

from base64 import b64decode
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ..control.client import request
from ..errors import NeedsPin, NotRunning
from ..storage.bundle import from_bundle, to_bundle
from ..storage.history import Entry, History, Past, read_snapshot
from ..storage.model_changes import change_models, undo_learning
from ..storage.paths import Home
from ..storage.pin import hash_pin
from ..storage.pin_gate import PinGate
from ..storage.snapshots import Snapshots
from ..storage.store import Contents, Store

Result = TypeVar("Result")

# The daemon may start a Python to check the PIN, and another for a profile.
PATIENCE = 120.0


class StoreClient:
    def __init__(
        self,
        home: Home,
        ask_pin: Callable[[], str | None],
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self._home, self._ask_pin = home, ask_pin
        self._warn = warn or (lambda notice: None)
        self._store, self._history = Store(home.store, warn), History(home.history, warn)
        self._pin: str | None = None

    def ask(self, command: str, body: Iterable[bytes] = (), **arguments: Any) -> dict[str, Any]:
        """Make a request that only the daemon serves, asking for the PIN if it wants it."""
        arguments.setdefault("patience", PATIENCE)
        return self._with_pin(
            lambda: request(self._home, command, body, pin=self._pin, **arguments)
        )

    def authorise(self) -> None:
        """Ask for the PIN now, before work that would be wasted without it."""
        if self._try("authorise") is None:
            self._gate()

    def has_pin(self) -> bool:
        reply = self._try("status")
        return PinGate(self._store).is_set if reply is None else bool(reply["pin_set"])

    def set_pin(self, new: str | None) -> None:
        if self._try("set_pin", new=new) is None:
            gate = self._gate()
            if not gate.is_set:  # Whatever the profile says when the guard next starts is approved.
                self._store.write_facts({"profile": None})
            gate.change(None if new is None else hash_pin(new))
        self._pin = new

    def read_models(self) -> Contents:
        reply = self._try("read_models")
        return self._store.read() if reply is None else from_bundle(b64decode(reply["bundle"]))

    def write_models(self, contents: Contents, why: str) -> bool:
        """Replace every model, unless any was written since `contents.generation`."""
        bundle = to_bundle(contents)
        if (reply := self._try("write_models", [bundle], size=len(bundle), why=why)) is not None:
            return bool(reply["written"])
        self._gate()
        if (noted := change_models(self._store, contents, why)) is not None:
            self._history.note(**noted)
        return noted is not None

    def snapshot_times(self) -> list[int]:
        reply = self._try("snapshots")
        return Snapshots(self._store).times() if reply is None else list(reply["times"])

    def undo(self, ago: float) -> int:
        """Return the time of the snapshot that was put back."""
        if (noted := self._try("undo", seconds=ago)) is None:
            self._gate()
            self._history.note(**(noted := undo_learning(self._store, ago)))
        return int(noted["to"])

    def use_profile(self, settings: dict[str, Any], source: str) -> bool:
        """Approve a profile's `model_dump`. Return whether a running guard took it up."""
        if (reply := self._try("use_profile", settings=settings, source=source)) is not None:
            if reply.get("is_saved") is False:
                self._warn("the guard cannot save, so a restart may undo this: guardctl status")
            return True
        self._gate()
        self._store.write_facts({"profile": {"settings": settings, "source": source}})
        self._history.note("profile", source=source)
        return False

    def profile_in_force(self) -> dict[str, Any] | None:
        """Return the running guard's profile as `settings` and `source`, if one runs."""
        return self._try("profile")

    def past(self) -> Past:
        if (reply := self._try("history")) is None:
            return read_snapshot(self._history.snapshot())
        if fault := reply.get("fault"):
            self._warn(fault)
        past = read_snapshot(b64decode(reply["snapshot"]))
        if (unsaved := reply.get("unsaved")) is None:  # It has run since before an upgrade.
            return past
        entries = [Entry(*row) for row in unsaved["entries"]]
        return past.followed_by(Past(entries, unsaved["alarms"], unsaved["journal"]))

    def erase_history(self) -> None:
        """Erase all that is left of the past: the history, and stores that were set aside."""
        if self._try("erase_history") is None:
            self._gate()
            self._history.erase()
            self._store.database.erase_aside()
            self._history.note("forget", groups=["everything"])

    def approve_stop(self) -> None:
        """Let the service stop, once and within a minute, without locking the session."""
        if self._try("approve_stop") is None:
            self._gate()

    def _try(
        self, command: str, body: Iterable[bytes] = (), **arguments: Any
    ) -> dict[str, Any] | None:
        """Return None if there is no daemon and the store is ours to open."""
        try:
            return self.ask(command, body, **arguments)
        except NotRunning:
            if self._home.system_owner:
                raise
            return None

    def _gate(self) -> PinGate:
        gate = PinGate(self._store)
        self._with_pin(lambda: gate.require(self._pin))
        return gate

    def _with_pin(self, attempt: Callable[[], Result]) -> Result:
        try:
            return attempt()
        except NeedsPin:
            self._pin = self._ask_pin()
            return attempt()
