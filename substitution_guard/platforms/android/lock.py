"""Locking the phone, and making sure of it: Android's commands succeed whether or not they lock."""

import asyncio
import time
from collections.abc import Sequence

import structlog

from ...errors import Unavailable
from .children import output_of
from .levels import Level
from .phone import Phone

log = structlog.get_logger()

COMMAND_WITHIN = 5.0
LOOK_EVERY = 0.3
CONFIRM_WITHIN = 2.0
# Each line, and how long its lock may take. Sleep locks only after the owner's delay, which is
# five seconds unless they have changed it.
WAYS = (
    ("cmd accessibility call-system-action 8", CONFIRM_WITHIN),
    ("input keyevent KEYCODE_SLEEP", 7.0),
)


async def lock_phone(phone: Phone, command: Sequence[str] | None) -> bool:
    """Try each way in turn, and return whether Android then asks for its credential."""
    if command:
        try:
            await output_of(command, COMMAND_WITHIN)
        except Unavailable as why:
            log.warning("lock_command failed", why=str(why))
    try:
        if command and await _locks_within(phone, CONFIRM_WITHIN):
            return True
        for line, patience in WAYS:
            if phone.console is None or phone.level < Level.SHELL:
                break
            await phone.console.ask(line)
            if await _locks_within(phone, patience):
                return True
            log.warning("no lock", way=line, why="Android asks for no credential")
    except Unavailable as why:
        log.warning("no lock", why=str(why))
        phone.wants_look.set()
    return False


async def _locks_within(phone: Phone, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        await phone.look()
        if phone.is_locked or time.monotonic() > deadline:
            return phone.is_locked
        await asyncio.sleep(LOOK_EVERY)
