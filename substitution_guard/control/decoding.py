"""From a line that may come from anywhere to a message of the protocol."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..errors import BadInput, OutOfDate
from ..storage.traces.reader import LONGEST_LINE
from .client import result_of
from .protocol import VERSION, ApproveStop, Message, Request

Family = TypeVar("Family", bound=Message)


async def read_line(reader: asyncio.StreamReader) -> bytes:
    try:
        return await reader.readline()
    except ValueError:
        raise BadInput(f"a line is longer than {LONGEST_LINE:,} bytes") from None


async def messages(reader: asyncio.StreamReader, family: type[Family]) -> AsyncIterator[Family]:
    while line := await read_line(reader):
        yield decode(line, family)
        await asyncio.sleep(0)  # A full buffer never yields, and would starve the collectors.


def decode(line: bytes, family: type[Family]) -> Family:
    """Raise `BadInput` unless it is one of that family. No error quotes a value."""
    try:
        fields = json.loads(line)
        if family is not Request and "error" in fields:
            result_of(fields)  # The guard has refused the connection, and this raises why.
        kind = _known(family).get(fields["command"])
    except (ValueError, TypeError, LookupError, RecursionError):
        raise BadInput('expected a line of JSON that names a "command"') from None
    if family is Request and kind is not ApproveStop and fields.get("version") != VERSION:
        raise OutOfDate
    if kind is None:
        raise BadInput("unknown command")
    try:
        message: Family = _adapter(kind).validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"{kind.command}: {[*fault['loc'], 'line'][0]}: {fault['msg']}") from None
    return message


def _members(family: type[Message]) -> dict[str, Any]:
    found = {family.command: family}
    for kind in family.__subclasses__():
        found |= _members(kind)
    return found


_known: Callable[[Any], dict[str, Any]] = cache(_members)
_adapter = cache(TypeAdapter)
