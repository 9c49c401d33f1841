"""Work that runs side by side: in the background, or in a race."""

import asyncio
import sys
from collections.abc import Awaitable, Coroutine
from functools import partial
from typing import Any, TypeVar

from ...errors import safe_to_tell
from .logs import log

Result = TypeVar("Result")

_running: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[None, None, Result], is_vital: bool = True) -> asyncio.Task[Result]:
    """A vital task's failure ends the process, for its service manager to start anew.

    Any other's is only logged. That suits a notification, or work that is soon started again.
    """
    task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
    _running.add(task)
    task.add_done_callback(partial(_ended, is_vital))
    return task


async def attempt(work: Awaitable[Result], otherwise: Result) -> Result:
    """For work such as a lock, whose failure is an answer that the caller acts on."""
    try:
        return await work
    except Exception as error:
        log.error("a task failed", task=getattr(work, "__qualname__", ""), why=safe_to_tell(error))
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


def _ended(is_vital: bool, task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()) is not None:
        log.error("a task failed", task=task.get_name(), why=safe_to_tell(error))
        if is_vital:
            task.get_loop().call_soon(sys.exit, f"guardctl: {task.get_name()} has failed")
