"""One pinentry process, spoken to in the Assuan protocol."""

import asyncio
import os
import shutil
import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import Self
from urllib.parse import quote, unquote

from ...host.programs import at_home
from ...prompt import TITLE
from .. import session
from ..desktops.catalogue import current_desktop

KNOWN = ("pinentry", "pinentry-gtk-2", "pinentry-qt", "pinentry-gnome3", "pinentry-fltk")
# These need no Xwayland.
NATIVE_ON_WAYLAND = ("pinentry-qt", "pinentry-qt6", "pinentry-qt5", "pinentry-gnome3")

# The low half of an ERR number: timed out, cancelled, and the window closed.
_DECLINED = (62, 99, 198)


def installed_pinentries() -> list[Sequence[str]]:
    """Return the commands to try on this desktop, the best first."""
    names = (
        *current_desktop().pinentries,
        *(NATIVE_ON_WAYLAND if session.is_wayland() else ()),
        *KNOWN,
    )
    return [[name] for name in dict.fromkeys(names) if shutil.which(name)]


class NoPrompt(Exception):
    """The program is missing, died, or has nowhere to show itself."""


class Pinentry:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        # Its toolkit and, after a colon, any that it has fallen back to.
        self.flavour = ""

    @classmethod
    async def start(cls, command: Sequence[str]) -> Self:
        # Qt 5 takes Xwayland, or fails, unless it is told.
        platform = {"QT_QPA_PLATFORM": "wayland;xcb"} if session.is_wayland() else {}
        try:
            process = await asyncio.create_subprocess_exec(
                *at_home(command),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=platform | dict(os.environ),
                start_new_session=True,
            )
        except OSError as error:
            raise NoPrompt(f"{command[0]}: {error.strerror}") from None
        return cls(process)

    async def prepare(self) -> None:
        """Wait for the greeting and set the fixed texts. Nothing is shown yet."""
        await self._reply()
        await self._send("SETTITLE", TITLE)
        await self._send("SETPROMPT", "PIN:")
        await self._send("SETTIMEOUT", "0")  # Its own minute would cut a longer deadline short.
        self.flavour = await self._send("GETINFO", "flavor") or ""

    async def ask(self, description: str, remark: str | None = None) -> str | None:
        """Show the prompt and return what was entered, or None if it was cancelled."""
        await self._send("SETDESC", description)
        if remark is not None:
            await self._send("SETERROR", remark)
        return await self._send("GETPIN")

    async def close(self) -> None:
        """End the program and wait, because its keyboard grab would keep a locker from starting."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._process.communicate()

    async def _send(self, command: str, text: str = "") -> str | None:
        assert self._process.stdin is not None
        line = f"{command} {quote(text, safe=' :,.')}".strip()
        self._process.stdin.write(line.encode() + b"\n")
        return await self._reply()

    async def _reply(self) -> str | None:
        assert self._process.stdout is not None
        data = b""
        with suppress(ValueError):  # An endless line.
            while len(data) < 1 << 16 and (line := await self._process.stdout.readline()):
                word, _, rest = line.rstrip(b"\r\n").partition(b" ")
                if word == b"D":
                    data += rest
                elif word == b"OK":
                    return unquote(data)
                elif word == b"ERR":
                    if int(rest.partition(b" ")[0]) & 0xFFFF in _DECLINED:
                        return None
                    raise NoPrompt(f"pinentry says: {rest[:200].decode(errors='replace')}")
        raise NoPrompt("pinentry ended without an answer")
