"""Children that may hang, and may have children of their own that do."""

import asyncio
import os
import signal
import termios
import tty
from collections import deque
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress

from ....errors import Unavailable
from .reaper import Reaper

MOST_OUTPUT = 1 << 20
# What has come of a longer one is dropped.
LONGEST_LINE = 1 << 16
# A child of `su` is root's, and ends only when it notices that nobody reads it.
REAPED_WITHIN = 1.0

_reaper = Reaper()


class TimedOut(Unavailable):
    """The program was still running at its deadline."""


class NotInstalled(Unavailable):
    """The program could not be started."""


class Child:
    """Its standard output and error are read together, as lines."""

    def __init__(self, reads: int, writes: int) -> None:
        self._reads, self._writes = reads, writes
        # What has been read, with the time on the loop's clock, and the start of the next line.
        self._chunks: list[tuple[float, bytes]] = []
        self._unended = b""
        self._unread: deque[str] = deque()
        self._gathers_for, self._is_due, self._has_ended = 0.0, asyncio.Event(), False
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(reads, self._fill)

    def say(self, line: str) -> None:
        if not self._has_ended:
            with suppress(OSError):  # It has gone, which its reader is about to find.
                os.write(self._writes, line.encode() + b"\n")

    def hang_up(self) -> None:
        if not self._has_ended:
            self._has_ended = True
            self._loop.remove_reader(self._reads)
            self._is_due.set()

    async def lines(self) -> AsyncIterator[str]:
        """A later call goes on from the line at which this one was left."""
        while self._unread or await self._read_on():
            yield self._unread.popleft()

    async def _read_on(self) -> bool:
        self._unread.extend([line for _, line in await self.hear()])
        return bool(self._unread)

    async def hear(self, gathers_for: float = 0.0) -> list[tuple[float, str]]:
        """Return lines and their times, once those span so long. At the end, return none."""
        self._gathers_for = gathers_for
        while True:
            await self._is_due.wait()
            if (heard := self._cut()) or self._has_ended:
                return heard

    def _cut(self) -> list[tuple[float, str]]:
        heard = []
        for at, chunk in self._chunks:
            ended, newline, self._unended = (self._unended + chunk).rpartition(b"\n")
            lines = ended.decode(errors="replace").split("\n") if newline else ()
            heard += [(at, line.rstrip()) for line in lines]
            if len(self._unended) > LONGEST_LINE:
                self._unended = b""
        self._chunks.clear()
        if not self._has_ended:
            self._is_due.clear()
        elif self._unended:
            heard.append((self._loop.time(), self._unended.decode(errors="replace").rstrip()))
            self._unended = b""
        return heard

    def _fill(self) -> None:
        try:
            chunk = os.read(self._reads, 1 << 16)
        except OSError:  # How a pty ends.
            chunk = b""
        if not chunk:
            self.hang_up()
            return
        self._chunks.append((now := self._loop.time(), chunk))
        if now - self._chunks[0][0] >= self._gathers_for:
            self._is_due.set()


@asynccontextmanager
async def started(
    command: Sequence[str],
    env: Mapping[str, str] | None = None,
    on_pty: bool = False,
    listens: bool = False,
) -> AsyncIterator[Child]:
    """Start a program, and kill its whole process group on the way out."""
    with ExitStack() as ours:
        with ExitStack() as theirs:
            if on_pty:
                reads, stdout = writes, stdin = os.openpty()
                tty.setraw(stdin, termios.TCSANOW)
            else:
                (reads, stdout), (stdin, writes) = os.pipe(), os.pipe()
            for end in {reads, writes}:
                ours.callback(os.close, end)
            for end in {stdin, stdout}:
                theirs.callback(os.close, end)
            try:
                process = await asyncio.create_subprocess_exec(
                    *command,
                    stdin=stdin if listens or on_pty else asyncio.subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stdout,
                    env=env,
                    start_new_session=True,
                )
            except OSError as error:
                raise NotInstalled(f"cannot run {command[0]}: {error.strerror}") from None
            except ValueError:  # A null character, say, in the text of a notification.
                raise Unavailable(f"{command[0]} cannot be given that text") from None
        ours.enter_context(_reaper.covering(process.pid))
        child = Child(reads, writes)
        ours.callback(child.hang_up)
        try:
            yield child
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            ours.close()
            with suppress(TimeoutError):
                async with asyncio.timeout(REAPED_WITHIN):
                    await process.wait()


async def output_of(command: Sequence[str], deadline: float) -> str:
    """Return what the program prints. Its exit status says nothing, for those that run here."""
    lines, size = [], 0
    try:
        async with started(command) as child, asyncio.timeout(deadline):
            async for line in child.lines():
                lines.append(line)
                if (size := size + len(line) + 1) > MOST_OUTPUT:
                    break
    except TimeoutError:
        raise TimedOut(f"{command[0]} gave no answer in {deadline:.0f} seconds") from None
    return "\n".join(lines)
