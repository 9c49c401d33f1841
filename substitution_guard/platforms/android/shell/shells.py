"""The daemon's side of `guardctl shell`."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

from ....control.decoding import messages
from ....control.shell_messages import Notice, Offered, ShellInput, Tapped
from ....events import Tap
from ...host.clock import steady_time
from ...host.tasks import spawn
from ...wiring import Wiring
from .block import WAY_BACK, Block

DEVICE = "terminal"

BLOCKED = "This shell is blocked. Give the PIN, or press Enter alone to use a fingerprint."
UNCONFIRMED = f"The phone did not confirm the owner. {WAY_BACK}"
LOCKING = "This does not look like the owner."


def monotonic_epoch() -> float:
    """Return the Unix time at which the monotonic clock read zero. Sleep moves it."""
    return time.time() - time.monotonic()


class Shells:
    def __init__(self, wiring: Wiring, prove_owner: Callable[[], Awaitable[bool]]) -> None:
        self._wiring, self._prove_owner = wiring, prove_owner
        self.block = Block(wiring.home, wiring.gate)
        self.is_blocked = False
        self.typed_at = -math.inf
        self.on_key: Callable[[], None] = lambda: None
        self._writers: set[asyncio.StreamWriter] = set()
        self._notice: str | None = None
        self._on_entry: Callable[[str], None] | None = None
        self._proving: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._writers)

    def hold(self, notice: str, on_entry: Callable[[str], None] | None = None) -> None:
        """Stop every shell while an alarm is being answered."""
        self._on_entry = on_entry
        self._show(notice)

    def release(self) -> None:
        self._on_entry = None
        if self._notice != (notice := BLOCKED if self.is_blocked else None):
            self._show(notice)

    def set_blocked(self, is_blocked: bool) -> None:
        self.is_blocked = is_blocked
        self.block.keep(is_blocked)
        self._wiring.screen.report("shells", is_blocked)
        self.release()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._heed_pin()
        self._writers.add(writer)
        try:
            writer.write(Notice(self._notice).encode())
            async for message in messages(reader, ShellInput):
                match message:
                    case Tapped(monotonic):
                        self.typed_at = steady_time()
                        self.on_key()
                        self._wiring.emit(Tap(monotonic_epoch() + monotonic, DEVICE))
                    case Offered(entry):
                        await self._take_entry(entry, writer)
        finally:
            self._writers.discard(writer)

    async def _take_entry(self, entry: str, writer: asyncio.StreamWriter) -> None:
        if self._on_entry is not None:
            self._on_entry(entry)
        elif self.is_blocked and entry:
            await self._unblock(entry, writer)
            await writer.drain()
        elif self.is_blocked and (self._proving is None or self._proving.done()):
            # In the background, so that the PIN never waits for a prompt that hangs.
            self._proving = spawn(self._unblock("", writer), is_vital=False)

    def _heed_pin(self) -> None:
        """The PIN may have been cleared, and then nothing could lift the block."""
        if self.is_blocked and not self.block.has_pin:
            self.set_blocked(False)

    async def _unblock(self, entry: str, writer: asyncio.StreamWriter) -> None:
        is_owner = await (self._wiring.check_pin(entry, False) if entry else self._prove_owner())
        if is_owner:
            self.set_blocked(False)
        self._heed_pin()
        if self.is_blocked:
            writer.write(Notice(self.block.refusal() if entry else UNCONFIRMED).encode())
        elif entry and self._proving is not None:
            self._proving.cancel()  # It might go on to lock the phone.

    def _show(self, notice: str | None) -> None:
        self._notice = notice
        for writer in self._writers:
            writer.write(Notice(notice).encode())
