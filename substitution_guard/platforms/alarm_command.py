"""The commands that a profile.files for an alarm, and for its outcome."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import DEVNULL

from .host.logs import log
from .host.sandbox import unconfined

PATIENCE = 60.0


async def run_alarm_command(command: Sequence[str], action: str, reason: str) -> None:
    await run_hook("alarm_command", command, {"GUARD_ACTION": action, "GUARD_REASON": reason})


async def run_hook(name: str, command: Sequence[str], variables: Mapping[str, str]) -> None:
    try:
        process = await asyncio.create_subprocess_exec(
            *unconfined(command, variables, PATIENCE),
            stdin=DEVNULL,
            stdout=DEVNULL,
            stderr=DEVNULL,
            env={**os.environ, **variables},
            start_new_session=True,
        )
    except OSError as error:
        log.error(f"{name} cannot start", program=command[0], why=error.strerror)
        return
    try:
        async with asyncio.timeout(PATIENCE):
            status = await process.wait()
        if status:
            log.error(f"{name} failed", program=command[0], status=status)
    except TimeoutError:
        log.error(f"{name} took too long", program=command[0])
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
