"""The ways to Android's own tools: as this app, or through Shizuku, adb or root."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from ....errors import Unavailable
from .. import prefix
from . import dumps
from .children import Child, output_of, started
from .levels import Level

ANSWERS_WITHIN = 8.0

_SERVE = 'while read -r line; do eval "$line" </dev/null 2>&1; done'
# What runs as Android's shell or as root cannot be signalled from here, so it ends with its input.
_TETHERED = "exec 3<&0; {line} & job=$!; {{ read -r end <&3; kill $job; }} & wait $job; kill $!"


@dataclass(frozen=True)
class Route:
    name: str
    level: Level
    # It takes one more argument, a line for Android's shell.
    command: tuple[str, ...]
    env: Mapping[str, str] | None = field(default=None, repr=False)
    on_pty: bool = False

    def start(self, line: str, listens: bool = False) -> AbstractAsyncContextManager[Child]:
        return started([*self.command, line], self.env, self.on_pty, listens)

    def stream(self, line: str) -> AbstractAsyncContextManager[Child]:
        """Start a command that prints for ever, in such a way that it cannot outlive the guard."""
        if self.level is Level.SHELL:
            return self.start(_TETHERED.format(line=line), listens=True)
        return self.start(f"exec {line}")


class Console:
    """A shell that stays open, since every start of `rish` starts an Android runtime."""

    def __init__(self, route: Route, child: Child) -> None:
        self.route, self._child = route, child
        self._turn, self._numbers = asyncio.Lock(), count()

    async def ask(self, line: str) -> str:
        """Run one of the guard's own lines, and return what it prints."""
        async with self._turn:
            # The marks set the answer apart from banners, echoes and an abandoned answer.
            mark = f"guard-{next(self._numbers)}"
            self._child.say(f"echo; echo {mark}; {line}; echo; echo {mark}")
            try:
                async with asyncio.timeout(ANSWERS_WITHIN):
                    return await self._read_between(mark)
            except TimeoutError:
                raise Unavailable(f"{self.route.name} does not answer") from None

    async def _read_between(self, mark: str) -> str:
        heard: list[str] = []
        has_begun = False
        async for line in self._child.lines():
            if line == mark and has_begun:
                return "\n".join(heard)
            if line == mark:
                heard, has_begun = [], True
            elif line:
                heard.append(line)
        complaint = f": {heard[-1][:80]}" if heard and not has_begun else " has ended"
        raise Unavailable(self.route.name + complaint)


class Routes:
    def __init__(self) -> None:
        # Why each route that was tried cannot be used.
        self.obstacles: dict[str, str] = {}
        self._root_refused = False

    @asynccontextmanager
    async def best(self, at_least: Level = Level.GRANTED) -> AsyncIterator[Console | None]:
        """Open the first route that works, if any does."""
        async for route in self._candidates():
            async with AsyncExitStack() as opened:
                if route.level >= at_least and (console := await self._open(route, opened)):
                    yield console
                    return
        yield None

    async def _open(self, route: Route, opened: AsyncExitStack) -> Console | None:
        is_admitted = False
        try:
            console = Console(route, await opened.enter_async_context(route.start(_SERVE, True)))
            if route.level is Level.SHELL and await console.ask("id -u") not in ("0", "2000"):
                raise Unavailable(f"{route.name} runs neither as Android's shell nor as root")
            is_admitted = True
            await _check_sees_lock(console)
        except Unavailable as why:
            self.obstacles[route.name] = str(why)
            # Every refused `su` shows the owner a prompt or a toast.
            self._root_refused |= route.name == "su" and not is_admitted
            return None
        self.obstacles.pop(route.name, None)
        return console

    async def _candidates(self) -> AsyncIterator[Route]:
        if shutil.which("rish"):
            # Under root, rish would else carry over Termux's PATH, which has no Android tools.
            env = {"RISH_APPLICATION_ID": "com.termux", **os.environ, "RISH_PRESERVE_ENV": "0"}
            # Through a pipe, rish loses and reorders its output.
            yield Route("rish", Level.SHELL, ("rish", "-c"), env, on_pty=True)
        if shutil.which("adb") and (serial := await self._adb_serial()):
            yield Route("adb", Level.SHELL, ("adb", "-s", serial, "shell"))
        if not self._root_refused and (su := prefix() / "bin/su").exists():
            yield Route("su", Level.SHELL, (str(su), "-c"))
        # Termux's libraries break Android's programs.
        env = {k: v for k, v in os.environ.items() if k not in ("LD_PRELOAD", "LD_LIBRARY_PATH")}
        env["PATH"] = f"{env.get('ANDROID_ROOT', '/system')}/bin:{env.get('PATH', os.defpath)}"
        yield Route("dumpsys", Level.GRANTED, ("sh", "-c"), env)

    async def _adb_serial(self) -> str | None:
        try:
            listing = await output_of(["adb", "devices"], ANSWERS_WITHIN)
        except Unavailable:
            listing = ""
        self.obstacles["adb"] = "adb is not connected to this phone at 127.0.0.1"
        return dumps.own_adb_serial(listing)


async def _check_sees_lock(console: Console) -> None:
    dump = await console.ask(dumps.LOCK)
    if dumps.is_refusal(dump):
        raise Unavailable("Termux has not been granted the DUMP permission")
    if dumps.is_locked(dump) is None:
        raise Unavailable(f"{console.route.name} does not tell whether the phone is locked")
