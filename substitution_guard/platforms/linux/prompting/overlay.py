"""The guard's own dialog, which hides every monitor and holds the keyboard.

A GTK process draws it, or else GNOME Shell. Both speak in lines of JSON. Each line from the guard
is a `Form`, or null to let go of the keyboard. Each line back is a word and a text: one of `Said`,
or of those below. The dialog goes when the stream ends, or has been silent for a few seconds.
"""

import asyncio
import json
import os
import tempfile
from abc import abstractmethod
from contextlib import closing, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from dbus_fast import BusType

from ....engine.alarm import Outcome
from .. import session
from ..connections.bus import BusError, connected
from ..desktops.gnome import EXTENSION
from .dialog import Dialog, Form, NoKeys, NoPrompt, Said

# Its first word is one of these two. The second comes with the reason.
_ABLE, _UNABLE = "able", "unable"
# It did not get the keyboard, or has lost it; and it has let go, as it was told to.
_NO_KEYS, _RELEASED = "no keys", "released"

# For a dialog that hangs. One that works reports much sooner that it cannot have the keyboard.
STARTS_WITHIN = 5.0
LEAVES_WITHIN = 1.0
# GTK's bindings come with the system, and a virtual environment does not see them.
SYSTEM_PYTHON = "/usr/bin/python3"
_PATH, _CONNECT = "/org/substitution_guard/Prompt", "org.substitution_guard.Prompt.Connect"

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Overlay(Dialog):
    _reader: asyncio.StreamReader
    _writer: asyncio.StreamWriter | None = None
    _is_ready = False

    async def start(self) -> None:
        try:
            async with asyncio.timeout(STARTS_WITHIN):
                self._reader, self._writer = await self._connect()
                word, why = await self._read()
        except TimeoutError:
            raise NoKeys(Outcome.NO_PROMPT) from None
        if word != _ABLE:
            raise NoPrompt(why if word == _UNABLE else f"{self.name} ended as it started")

    def show(self, form: Form) -> None:
        self._write(form._asdict())

    async def hear(self) -> tuple[Said, str]:
        try:
            async with asyncio.timeout(None if self._is_ready else STARTS_WITHIN):
                word, text = await self._read()
        except TimeoutError:
            raise NoKeys(Outcome.NO_PROMPT) from None
        if not (word or self._is_ready):
            raise NoPrompt(f"{self.name} ended as it opened")
        if word not in list(Said):
            raise NoKeys(Outcome.LEFT if self._is_ready and word == _NO_KEYS else Outcome.NO_PROMPT)
        self._is_ready = True
        return Said(word), text

    async def let_go(self) -> bool:
        if self._writer is None:
            return False
        self._write(None)
        with suppress(TimeoutError):
            async with asyncio.timeout(LEAVES_WITHIN):
                while word := (await self._read())[0]:
                    if word == _RELEASED:
                        return True
        return False

    async def close(self) -> None:
        if self._writer is not None:
            self._writer.close()

    @abstractmethod
    async def _connect(self) -> Streams: ...

    def _write(self, line: object) -> None:
        if self._writer is not None and not self._writer.is_closing():
            self._writer.write(f"{json.dumps(line)}\n".encode())

    async def _read(self) -> tuple[str, str]:
        """The word is empty if the dialog has died, or is not understood."""
        try:
            word, text = json.loads(await self._reader.readline())
        except (ValueError, TypeError, OSError):
            return "", ""
        return str(word), str(text)


class GtkOverlay(Overlay):
    name = "the guard's own prompt"
    _process: asyncio.subprocess.Process | None = None

    async def _connect(self) -> Streams:
        backend = "wayland" if session.is_wayland() else "x11"
        try:
            process = self._process = await asyncio.create_subprocess_exec(
                *(SYSTEM_PYTHON, "-I", Path(__file__).with_name("gtk_overlay.py")),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                # Loading OpenGL, which it never uses, would add a quarter to its start.
                env=os.environ | {"GDK_BACKEND": backend, "GDK_GL": "disable"},
                start_new_session=True,
            )
        except OSError as error:
            raise NoPrompt(f"{SYSTEM_PYTHON}: {error.strerror}") from None
        assert process.stdout is not None and process.stdin is not None
        return process.stdout, process.stdin

    async def close(self) -> None:
        """It is given a moment, in which it hands the focus back."""
        await super().close()
        if self._process is not None:
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(LEAVES_WITHIN):
                        await self._process.wait()
            finally:
                with suppress(ProcessLookupError):
                    self._process.kill()
            await self._process.wait()


class ShellOverlay(Overlay):
    """The extension is told of a private socket, since any program can listen in on the bus."""

    name = "the guard's GNOME extension"

    async def _connect(self) -> Streams:
        callers: asyncio.Queue[Streams] = asyncio.Queue()
        try:
            with tempfile.TemporaryDirectory(dir=os.environ.get("XDG_RUNTIME_DIR")) as folder:
                path = f"{folder}/prompt"
                server = await asyncio.start_unix_server(lambda *two: callers.put_nowait(two), path)
                with closing(server):
                    async with connected(BusType.SESSION) as bus:
                        await bus.call(EXTENSION, _PATH, _CONNECT, "s", path)
                    return await callers.get()
        except (BusError, OSError) as error:
            raise NoPrompt(f"{self.name} does not answer: {error}") from None
