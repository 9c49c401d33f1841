"""Reading traces: JSON Lines, plain or gzipped."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from ...errors import BadInput
from ...events import Event
from .limits import MOST_BLANK_LINES, Census
from .records import to_event

LONGEST_LINE = 1 << 20
DEEPEST = 100
# Real traces shrink to about a tenth. The first few megabytes may do as they like.
MOST_INFLATION = 200
FREE_TO_INFLATE = 1 << 23
BLOCK = 1 << 14

_TOO_DEEP = f"the JSON is nested too deeply (over {DEEPEST} levels)"
# Files that were joined have a byte order mark in the middle.
_PADDING = "\ufeff \t\r\n"
_decode_prefix = json.JSONDecoder().raw_decode


def read_trace(path: str | Path) -> Iterator[Event]:
    """Yield a trace's events, in constant memory. Raises `BadInput` at the first fault."""
    name = str(path)
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            is_gzip = name.lower().endswith(".gz")
            yield from parse_lines(_inflated(file, name) if is_gzip else blocks_of(file), name)
    except OSError as error:
        raise BadInput(f"{name}: {error.strerror}") from None


def blocks_of(file: io.BufferedIOBase) -> Iterator[bytes]:
    """Yield whole lines, many at a time, but of one that is too long only enough to tell."""
    while block := file.read1(BLOCK):
        yield block if block.endswith(b"\n") else block + file.readline(LONGEST_LINE + 1)


def parse_lines(blocks: Iterable[bytes], source: str, first: int = 1) -> Iterator[Event]:
    """Yield the events of blocks of whole lines, which are held to the limits of one trace."""
    census, number, blanks = Census(), first - 1, 0
    for block in blocks:
        events, lines = [], enumerate(io.BytesIO(block), number + 1)
        try:
            for number, line in lines:
                if (event := _parse_line(line, source, number)) is not None:
                    events.append(event)
                    blanks = 0
                elif b"{" not in line and (blanks := blanks + 1) > MOST_BLANK_LINES:
                    why = f"more than {MOST_BLANK_LINES:,} blank lines"
                    raise BadInput(f"{source}, line {number}: {why}")
        finally:  # What came before a fault is yielded too.
            yield from events  # Taking turns with the engine at every line would be slower.
        census.count(events, f"{source}, by line {number}")


def parse_block(block: bytes, source: str, first: int) -> Iterator[Event | None]:
    """Yield each line's event, or None if it has none. Only the limits of a line hold."""
    for number, line in enumerate(io.BytesIO(block), first):
        yield _parse_line(line, source, number)


def _parse_line(line: bytes, source: str, number: int) -> Event | None:
    """Return the line's event, or None for a blank line or an unknown kind."""
    try:
        if len(line) > LONGEST_LINE:
            raise BadInput(f"the line is longer than {LONGEST_LINE:,} bytes")
        if not (text := line.decode().lstrip(_PADDING)):
            return None
        record, end = _decode_prefix(text)  # Twice as quick as `json.loads`.
        if text[end:].strip():
            raise json.JSONDecodeError("Extra data", text, end)
        if len(text) > 2 * DEEPEST and _is_too_deep(record):
            raise BadInput(_TOO_DEEP)
        return to_event(record)
    except BadInput as error:
        cause = str(error)
    except UnicodeDecodeError:
        cause = "not UTF-8 text (a gzipped trace must be a file whose name ends in .gz)"
    except json.JSONDecodeError as error:
        cause = f"not one JSON object on a line ({error.msg}: column {error.pos + 1})"
    except RecursionError:
        cause = _TOO_DEEP
    except ValueError:
        cause = "a number has too many digits"
    raise BadInput(f"{source}, line {number}: {cause}")


def _is_too_deep(record: object) -> bool:
    level = [record] if isinstance(record, list | dict) else []
    for _ in range(DEEPEST):
        holders = (part.values() if isinstance(part, dict) else part for part in level)
        level = [inner for held in holders for inner in held if isinstance(inner, list | dict)]
        if not level:
            return False
    return True


def _inflated(file: IO[bytes], name: str) -> Iterator[bytes]:
    number = inflated = 0
    try:
        with gzip.open(file) as unpacked:
            for block in blocks_of(unpacked):
                inflated += len(block)
                if file.seekable() and inflated > FREE_TO_INFLATE + MOST_INFLATION * file.tell():
                    raise BadInput(f"{name}: it unpacks to over {MOST_INFLATION} times its size")
                yield block
                number += block.count(b"\n")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadInput(f"{name}, line {number + 1} or later: damaged gzip data ({error})") from None
