"""One finding of `guardctl doctor`, and the question that most findings start from."""

from dataclasses import dataclass
from typing import Any

from ...control import protocol
from ...control.client import request
from ...errors import NotRunning
from ...storage.paths import Home

Status = dict[str, Any]
IF_UNSEEN = (
    "If the screen did lock, the guard cannot see that lock screen: unlocking proves nothing, and "
    "a password typed at a lock that the guard did not ask for is measured like any other typing."
)


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str | None = None
    """What the owner should do about a failure."""
    needed: bool = True
    """False for something that the guard can work without: its failure is only a warning."""


def daemon_status(home: Home) -> Status | None:
    try:
        return request(home, protocol.Status())
    except NotRunning:
        return None
