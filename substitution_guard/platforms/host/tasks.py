"""Work that runs side by side: in the background, or in a race."""

import asyncio
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

import structlog

log = structlog.get_logger()

Result = TypeVar("Result")

_running: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[None, None, Result]) -> asyncio.Task[Result]:
    """Its failure is logged, and stops nothing else."""
    task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
    _running.add(task)
    task.add_done_callback(_ended)
    return task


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
        # The type alone: a message might quote what was being read.
        log.error("a task failed", task=task.get_name(), error=type(error).__name__)
