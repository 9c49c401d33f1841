"""Checking the PIN, with a limit on tries that outlives the process."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ..durations import spoken
from ..errors import GuardError, NeedsPin
from .history import History
from .moments import Moment
from .paths import HISTORY
from .pin import Shape, hash_pin, pin_matches
from .store import Store

FREE_TRIES = 3
FIRST_WAIT = 30.0
LONGEST_WAIT = 3600.0
# Seconds for which a check waits for the count of tries to be stored.
COUNTED_WITHIN = 1.0


def wait_after(wrong: int) -> float:
    """Return how long this many wrong PINs in a row bar the next try."""
    if wrong < FREE_TRIES:
        return 0.0
    return min(LONGEST_WAIT, FIRST_WAIT * (1 << min(wrong - FREE_TRIES, 16)))


class PinGate:
    """Its methods block, and may be called from several threads."""

    def __init__(
        self,
        store: Store,
        journal: Callable[..., object] | None = None,
        now: Callable[[], Moment] | None = None,
    ) -> None:
        """With no daemon's `journal`, it writes to the history beside the store."""
        self._store, self._now = store, now or Moment.now
        self._journal = journal or History(store.path.with_name(HISTORY)).note
        self._busy = threading.Lock()
        self._writer = ThreadPoolExecutor(1)  # One, so that the counts are stored in order.
        # Tries that a prompt has promised, which no wait takes back.
        self.promised = 0
        # Since this process began.
        self.wrong_ever = 0
        self.fault: str | None = None
        self._read()

    def _read(self) -> str | None:
        """Return the `fault`: why it is not known whether a PIN is set."""
        try:
            facts = self._store.facts()
            why = self._store.database.notice if self._store.database.is_unreadable else None
        except (GuardError, OSError) as error:
            facts, why = {}, str(error)
        self._hash: str | None = facts.get("pin")
        # A PIN from an earlier version has none, until it is next given.
        self._shape = Shape(*shape) if (shape := facts.get("pin_shape")) else None
        self._wrong, *at = facts.get("wrong_pins", (0, 0.0))
        self._wrong_at = Moment(*at)
        self.fault = why and f"cannot read whether a PIN is set: {why}"
        return self.fault

    @property
    def is_set(self) -> bool:
        """If the store cannot say, it must be taken that there is one."""
        return self._hash is not None or self.fault is not None

    @property
    def barred_for(self) -> float:
        # A clock that a reboot has set back must not bar the owner for longer.
        return max(0.0, wait_after(self._wrong) - abs(self._now().since(self._wrong_at)))

    def guess_in(self, entry: str) -> str | None:
        """Return the end of an entry that began with other text, if that could be the PIN."""
        return self._shape.guess_in(entry) if self._shape else None

    def check(self, entry: str, where: str = "prompt") -> bool:
        with self._busy:
            if self.fault:
                self._read()
            if self._hash is None or (self.barred_for and not self.promised):
                return False
            self.promised = max(0, self.promised - 1)
            # Counted first, so that killing the process in mid-check wins no try.
            self._count(self._wrong + 1)
            if matches := pin_matches(entry, self._hash):
                self._shape = Shape.of(entry)
                self._count(0)
            else:
                self.wrong_ever += 1
                self._journal("wrong_pin", where=where)
            return matches

    def require(self, entry: str | None, where: str = "command") -> None:
        if self.fault and self._read():
            raise GuardError(self.fault)
        if not self.is_set:
            return
        if wait := self.barred_for:
            self._journal("wrong_pin", where=where, was_barred=True)
            raise GuardError(f"too many wrong PINs; try again in {spoken(max(wait, 1))}")
        if entry is None:
            raise NeedsPin("a PIN is set: give it at a terminal, or as a line on stdin")
        if not self.check(entry, where):
            raise GuardError("wrong PIN")

    def forgive(self) -> None:
        """The system password was given, so earlier tries are past."""
        with self._busy:
            if self._wrong:
                self._count(0)

    def change(self, pin: str | None, how: str = "set") -> None:
        hashed, shape = (None, None) if pin is None else (hash_pin(pin), Shape.of(pin))
        with self._busy:
            self._store.write_facts({"pin": hashed, "pin_shape": shape, "wrong_pins": (0, 0.0)})
            self._hash, self._shape, self._wrong, self.fault = hashed, shape, 0, None
            self._journal("pin", how=how if hashed else "cleared")

    def _count(self, wrong: int) -> None:
        self._wrong, self._wrong_at = wrong, self._now()
        facts = {"wrong_pins": (wrong, *self._wrong_at), "pin_shape": self._shape}
        # Neither a full disk nor a slow one may refuse the owner's PIN.
        with suppress(GuardError, OSError, TimeoutError):
            self._writer.submit(self._store.write_facts, facts).result(COUNTED_WITHIN)
