"""Locking the phone, and making sure of it: Android's commands succeed whether or not they lock."""

import asyncio
import time
from collections.abc import Sequence
from enum import StrEnum

from ....errors import Unavailable
from ...host.logs import log
from ...host.programs import at_home
from ..access.children import NotInstalled, output_of
from ..access.levels import Level
from ..access.routes import Console
from ..phone import Phone, read_screen

COMMAND_WITHIN = 5.0
LOOK_EVERY = 0.3
CONFIRM_WITHIN = 2.0
LEVEL_KNOWN_WITHIN = 10.0
ROUTES_TRIED = 2
# Each line, and how long its lock may take. Sleep locks only after the owner's delay, which is
# five seconds unless they have changed it.
WAYS = (
    ("cmd accessibility call-system-action 8", CONFIRM_WITHIN),
    ("input keyevent KEYCODE_SLEEP", 7.0),
)


class Locking(StrEnum):
    """What is known after an attempt, as the owner is told."""

    BY_COMMAND = "lock_command locked the phone, and Android asks for its credential"
    BY_SHELL = "the guard locked the phone itself, and Android asks for its credential"
    WENT_DARK = "a lock was requested and the screen went off, but the lock cannot be confirmed"
    STAYED_LIT = "a lock was requested, but the screen stayed on"
    REQUESTED = "a lock was requested, but cannot be confirmed"
    FAILED = "the phone itself is not locked"

    @property
    def is_confirmed(self) -> bool:
        return self in (Locking.BY_COMMAND, Locking.BY_SHELL)


async def lock_phone(phone: Phone, command: Sequence[str] | None) -> Locking:
    """Try each way in turn. A route that dies on the way is replaced by the next."""
    result = await _by_command(phone, command) if command else Locking.FAILED
    for _ in range(ROUTES_TRIED):
        await phone.until(lambda: not phone.is_seeking, LEVEL_KNOWN_WITHIN)
        if result.is_confirmed or (console := phone.console) is None or phone.level < Level.SHELL:
            break
        try:
            return await _by_shell(phone, console)
        except Unavailable as why:
            log.warning("no lock", why=str(why))
            await _await_loss(phone, console)
    return result


async def _by_command(phone: Phone, command: Sequence[str]) -> Locking:
    try:
        await output_of(at_home(command), COMMAND_WITHIN)
        has_run = True
    except Unavailable as why:
        log.warning("lock_command failed", why=str(why))
        has_run = not isinstance(why, NotInstalled)
    await phone.until(lambda: not phone.is_seeking, LEVEL_KNOWN_WITHIN)
    try:
        return Locking.BY_COMMAND if await _locks_within(phone, CONFIRM_WITHIN) else Locking.FAILED
    except Unavailable:
        return await _by_the_screen() if has_run else Locking.FAILED


async def _by_the_screen() -> Locking:
    """A screen may go dark and stay unlocked, so this is only a hint."""
    deadline = time.monotonic() + CONFIRM_WITHIN
    while (is_lit := await read_screen()) and time.monotonic() < deadline:
        await asyncio.sleep(LOOK_EVERY)
    return {None: Locking.REQUESTED, False: Locking.WENT_DARK, True: Locking.STAYED_LIT}[is_lit]


async def _by_shell(phone: Phone, console: Console) -> Locking:
    for line, patience in WAYS:
        await console.ask(line)
        if await _locks_within(phone, patience):
            return Locking.BY_SHELL
        log.warning("no lock", way=line, why="Android asks for no credential")
    return Locking.FAILED


async def _await_loss(phone: Phone, console: Console) -> None:
    phone.wants_look.set()
    await phone.until(lambda: phone.console is not console, LEVEL_KNOWN_WITHIN)


async def _locks_within(phone: Phone, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        await phone.look()
        if phone.is_locked or time.monotonic() > deadline:
            return phone.is_locked
        await asyncio.sleep(LOOK_EVERY)
