"""The block on the guarded shells, as it is kept on disk: it holds while the daemon is down."""

from contextlib import suppress

from ....durations import spoken
from ....shipped import shipped
from ....storage.paths import Home
from ....storage.pin_gate import PinGate
from ....storage.store import Store

# A file, since `guardctl manual` cannot be run in a blocked shell.
WAY_BACK = (
    "For a forgotten PIN, hold Termux's icon, choose Failsafe, and read "
    f"{shipped('docs') / 'guide.md'}"
)


class Block:
    """The daemon gives its own `gate`. Without one, the store is read at each question."""

    def __init__(self, home: Home, gate: PinGate | None = None) -> None:
        self._home, self._gate, self._mark = home, gate, home.state / "shells-blocked"

    @property
    def is_set(self) -> bool:
        """A block that no PIN could lift does not count."""
        return self._mark.exists() and self.has_pin

    @property
    def has_pin(self) -> bool:
        return self.gate().is_set

    def gate(self) -> PinGate:
        return self._gate or PinGate(Store(self._home.store))

    def refusal(self) -> str:
        """Say why the PIN that was just tried did not pass."""
        if (gate := self.gate()).fault:
            return f"The PIN cannot be read just now. Try again. {WAY_BACK}"
        if wait := gate.barred_for:
            return f"Too many wrong PINs. Try again in {spoken(max(wait, 1))}."
        return "Wrong PIN."

    def keep(self, is_blocked: bool) -> None:
        with suppress(OSError):  # On a full disk the block lasts as long as the daemon.
            self._mark.touch(0o600) if is_blocked else self._mark.unlink(missing_ok=True)
