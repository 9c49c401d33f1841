"""Work that runs side by side: in the background, or in a race."""

import asyncio
import sys
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

import structlog

from ...errors import GuardError

log = structlog.get_logger()

Result = TypeVar("Result")

_running: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[None, None, Result]) -> asyncio.Task[Result]:
    """Its failure ends the process, for its service manager to start anew."""
    task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
    _running.add(task)
    task.add_done_callback(_ended)
    return task


async def attempt(work: Awaitable[Result], otherwise: Result) -> Result:
    """For work such as a notification, whose failure leaves nothing else undone."""
    try:
        return await work
    except Exception as error:
        _log_failure(getattr(work, "__qualname__", ""), error)
        return otherwise


async def first_of(*works: Awaitable[Result]) -> Result:
    """End as the first of these ends, the earlier in a tie, and abandon the rest."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task.done()).result()
    finally:
        await abandon(*tasks)


async def abandon(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def _ended(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()) is not None:
        _log_failure(task.get_name(), error)
        task.get_loop().call_soon(sys.exit, f"guardctl: {task.get_name()} has failed")


def _log_failure(name: str, error: BaseException) -> None:
    # Of any other, the type alone: its message might quote what was being read.
    why = str(error) if isinstance(error, GuardError) else type(error).__name__
    log.error("a task failed", task=name, error=why)
