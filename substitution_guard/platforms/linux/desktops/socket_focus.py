"""Which application has the focus, from a compositor's socket.

They send window titles unasked. Those are dropped as each message is parsed.
"""

import asyncio
import json
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from ....errors import Unavailable
from ...focus import Focus

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class SocketFocus(Focus):
    compositor: str

    @abstractmethod
    async def follow(self) -> None: ...

    async def collect(self) -> None:
        try:
            await self.follow()
        except (OSError, EOFError):
            raise Unavailable(f"{self.compositor} does not answer on its socket") from None

    @asynccontextmanager
    async def connected(self, path: Path | None) -> AsyncIterator[Streams]:
        if path is None:
            raise Unavailable(f"no socket of {self.compositor} is in XDG_RUNTIME_DIR")
        reader, writer = await asyncio.open_unix_connection(path)
        try:
            yield reader, writer
        finally:
            writer.close()


async def give_way() -> None:
    """Reading what is already buffered does not, so a flood would hold up the keys."""
    await asyncio.sleep(0)


def without_titles(message: bytes, kept: set[str]) -> Any:
    return json.loads(
        message.decode(errors="replace"),
        object_hook=lambda fields: {key: fields[key] for key in kept & fields.keys()},
    )
