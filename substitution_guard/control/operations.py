"""What can be done to the stored data: by the guard for a command, or with no guard by itself."""

from base64 import b64encode
from collections.abc import Callable

from ..storage.bundle import from_bundle, to_bundle
from ..storage.history import History, Stretch
from ..storage.paths import Home
from ..storage.pin_gate import PinGate
from ..storage.snapshots import Snapshots
from ..storage.store import Contents, Store
from . import protocol


class Operations:
    """It blocks, and takes it that any PIN has been checked. `note` writes to the journal."""

    def __init__(
        self, home: Home, store: Store, history: History, gate: PinGate, note: Callable[..., object]
    ) -> None:
        self._store, self._history, self._gate, self._note = store, history, gate, note
        self._home, self._snapshots = home, Snapshots(store)

    def perform(self, request: protocol.StoreRequest[object], body: bytes = b"") -> object:  # noqa: C901 (one case for each request)
        store, history = self._store, self._history
        match request:
            case protocol.HasPin():
                return self._gate.is_set
            case protocol.SetPin(new):
                if not self._gate.is_set:  # Whatever the profile says when next read is approved.
                    store.write_facts({"profile": None})
                self._gate.change(new)
            case protocol.ReadModels():
                return b64encode(to_bundle(store.read())).decode()
            case protocol.WriteModels(why=why):
                return self._write_models(from_bundle(body), why)
            case protocol.ListSnapshots():
                return self._snapshots.times()
            case protocol.ReadSnapshot(seconds):
                t, bundle = self._snapshots.read(seconds)
                return t, b64encode(bundle).decode()
            case protocol.Undo(t):
                self._snapshots.restore(t)
                self._note("undo", to=t)
            case protocol.ReadProfile():
                from .approval import Approval  # pydantic would make `history` twice as slow.

                approval = Approval(self._home, None, store, self._gate)
                return {"settings": approval.profile.model_dump(), "source": approval.source}
            case protocol.UseProfile(settings, source):
                store.write_facts({"profile": {"settings": settings, "source": source}})
                self._note("profile", source=source)
                return "stored"
            case protocol.ReadHistory(most, until):
                snapshot = b64encode(history.snapshot(Stretch(most, until))).decode()
                fault = history.database.notice if history.database.is_unreadable else None
                return {"snapshot": snapshot, "unsaved": [[], [], []], "fault": fault}
            case protocol.EraseHistory():
                history.erase()
                store.database.erase_aside()
                self._note("forget", groups=["everything"])
        return None

    def _write_models(self, contents: Contents, why: str) -> bool:
        before = self._store.read().models
        if why == "forget":  # First, which also makes room on a full disk.
            self._snapshots.erase()
        else:
            self._snapshots.take_if_due()
        if not self._store.replace_models(contents, shrinks=why == "forget"):
            return False
        if why == "forget":  # Last, since the write may have found damage.
            self._store.database.erase_aside()
        names = sorted({*before, *contents.models})
        self._note(why, groups=[n for n in names if before.get(n) != contents.models.get(n)])
        return True
