"""Listening to a compositor's socket."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

from ....errors import Unavailable


@asynccontextmanager
async def opened(
    path: Path | None, compositor: str
) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
    """Raises `Unavailable` if there is no socket, and when it fails or ends."""
    if path is None:
        raise Unavailable(f"no socket of {compositor} is in XDG_RUNTIME_DIR")
    try:
        reader, writer = await asyncio.open_unix_connection(path)
        with closing(writer):
            yield reader, writer
    except (OSError, EOFError):
        raise Unavailable(f"{compositor} does not answer on its socket") from None


async def give_way() -> None:
    """Reading what is already buffered never yields, so a flood would hold up the keys."""
    await asyncio.sleep(0)


def without_titles(message: bytes, kept: set[str]) -> Any:
    """Compositors send window titles unasked, so parsing keeps only the fields named."""
    return json.loads(
        message.decode(errors="replace"),
        object_hook=lambda fields: {key: fields[key] for key in kept & fields.keys()},
    )
