"""Changes to the stored models that the owner asks for. Each returns its entry for the journal."""

from typing import Any

from .snapshots import Snapshots
from .store import Contents, Store

FORGET = "forget"
_REASONS = (FORGET, "enroll", "relearn", "import")


def change_models(store: Store, contents: Contents, why: str) -> dict[str, Any] | None:
    """Replace every model. Return None if any was written since `contents.generation`."""
    snapshots, before = Snapshots(store), store.read().models
    if why == FORGET:  # First, which also makes room on a full disk.
        snapshots.erase()
    else:
        snapshots.take_if_due()
    if not store.replace_models(contents, shrinks=why == FORGET):
        return None
    names = sorted({*before, *contents.models})
    changed = [name for name in names if before.get(name) != contents.models.get(name)]
    return {"event": why if why in _REASONS else "import", "groups": changed}


def undo_learning(store: Store, ago: float) -> dict[str, Any]:
    return {"event": "undo", "to": Snapshots(store).restore(ago)}
