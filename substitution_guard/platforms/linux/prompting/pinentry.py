"""A pinentry as the dialog, spoken to in the Assuan protocol.

It is an ordinary window, which hides nothing, takes no choice, and cannot change while it is open.
"""

import asyncio
import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Never
from urllib.parse import quote, unquote

from ....engine.alarm import Outcome
from ...focus import NO_WINDOW, Focus
from ...host.programs import at_home
from ...host.tasks import abandon, first_of, spawn
from ...prompt import TITLE
from .. import session
from ..connections.notify import notify
from ..desktops.catalogue import current_desktop
from .dialog import Dialog, Form, NoKeys, NoPrompt, Said

# On Wayland it cannot hold the keyboard.
WAYLAND_DEADLINE = 10.0
# For how long another application may have the focus: as it opens, and once it has had it.
# An entry closes the window, and the focus may be seen to move before the entry arrives.
FOCUSED_WITHIN, ENTRY_ARRIVES_WITHIN = 3.0, 1.0
LOOKS_EVERY = 0.05
# Nobody starts on a PIN again this soon after Enter, and most checks are over by then.
RETYPED_AFTER = 0.3
FOR_A_GUEST = "Lending it? Don't just answer for them: run guardctl guest."
_CHECKING = "Checking the PIN. If this stays open, it was wrong"
# The low half of an ERR number: timed out, cancelled, and the window closed.
_DECLINED = (62, 99, 198)


class Pinentry(Dialog):
    _form: Form

    def __init__(self, command: Sequence[str], focus: Focus | None = None) -> None:
        self.name, self._command, self._focus = command[0], command, focus
        if session.is_wayland():
            self.longest_open = WAYLAND_DEADLINE
        # Its toolkit and, after a colon, any that it has fallen back to.
        self.flavour = ""
        self._process: asyncio.subprocess.Process | None = None
        self._asking: asyncio.Task[str | None] | None = None
        self._is_due, self._opened_early = asyncio.Event(), False
        # The application that it interrupted.
        self._behind = focus.app if focus else NO_WINDOW

    async def start(self) -> None:
        # Qt 5 takes Xwayland, or fails, unless it is told.
        platform = {"QT_QPA_PLATFORM": "wayland;xcb"} if session.is_wayland() else {}
        try:
            self._process = await asyncio.create_subprocess_exec(
                *at_home(self._command),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=platform | dict(os.environ),
                start_new_session=True,
            )
        except OSError as error:
            raise NoPrompt(f"{self.name}: {error.strerror}") from None
        await self._reply()
        await self._send("SETTITLE", TITLE)
        await self._send("SETPROMPT", "PIN:")
        await self._send("SETTIMEOUT", "0")  # Its own minute would cut a longer deadline short.
        self.flavour = await self._send("GETINFO", "flavor") or ""
        if self.flavour == "gnome3" and current_desktop().draws_prompt:
            self._focus = None  # The shell draws this one, and holds the keyboard for it.

    def show(self, form: Form) -> None:
        self._form = form

    async def hear(self) -> tuple[Said, str]:
        if self._opened_early and self._form.is_wrong:
            spawn(notify(TITLE, self._form.remark), is_vital=False)
        self._is_due.set()
        self._asking = self._asking or asyncio.create_task(self._ask())
        entry = await self._asking
        self._is_due.clear()
        self._asking, self._opened_early = asyncio.create_task(self._ask()), False
        return (Said.CANCEL, "") if entry is None else (Said.ENTRY, entry)

    async def close(self) -> None:
        """End the program and wait, because its keyboard grab would keep a locker from starting."""
        if self._process is None:
            return
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        if self._asking is not None:
            await abandon(self._asking)
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._process.communicate()

    async def _ask(self) -> str | None:
        """With no window up during a slow check, a retyped PIN would go to an application."""
        with suppress(TimeoutError):
            async with asyncio.timeout(RETYPED_AFTER):
                await self._is_due.wait()
        self._opened_early = not self._is_due.is_set()
        await self._send("SETDESC", _description(self._form))
        if remark := _CHECKING if self._opened_early else self._form.remark:
            await self._send("SETERROR", remark)
        if self._focus is None:
            return await self._send("GETPIN")
        return await first_of(self._send("GETPIN"), self._watch(self._focus))

    async def _watch(self, focus: Focus) -> Never:
        """Fail unless it gets the focus, and keeps it. Its window is the next one to have it."""
        own, fails_at = None, time.monotonic() + FOCUSED_WITHIN
        while (now := time.monotonic()) < fails_at:
            is_new = focus.app not in (self._behind, NO_WINDOW)
            if own is None and (is_new or "pinentry" in focus.app.lower()):
                own = focus.app
            # No window has the focus under a modal dialog, and then none gets the PIN.
            if focus.app in (own, NO_WINDOW):
                fails_at = max(0.0 if own else fails_at, now + ENTRY_ARRIVES_WITHIN)
            await asyncio.sleep(LOOKS_EVERY)
        raise NoKeys(Outcome.LEFT if own else Outcome.NO_PROMPT)

    async def _send(self, command: str, text: str = "") -> str | None:
        assert self._process is not None and self._process.stdin is not None
        line = f"{command} {quote(text, safe=' :,.')}".strip()
        self._process.stdin.write(line.encode() + b"\n")
        return await self._reply()

    async def _reply(self) -> str | None:
        assert self._process is not None and self._process.stdout is not None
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


def _description(form: Form) -> str:
    lines = [form.why]
    if form.choices:
        lines += [f"The guard's PIN says: {next(iter(form.choices.values()))}.", FOR_A_GUEST]
    lines += [f"{line}." for line in (form.finger, form.countdown) if line]
    return "\n".join(lines)
