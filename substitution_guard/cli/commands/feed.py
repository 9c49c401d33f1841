"""`guardctl feed`."""

import io
import os
import select
import sys
import time
from collections.abc import Iterator

import click

from ...control import protocol
from ...control.client import request
from ...errors import BadInput
from ...storage.paths import Home
from ...storage.traces.reader import LONGEST_LINE, blocks_of, parse_lines
from ..streams import STDIN, was_closed

# Input that arrives together is checked together, so a file with a bad line teaches nothing.
QUIET = 0.05
LONGEST_WAIT = 1.0
LARGEST_BATCH = 1 << 26
# The socket's patience is for each part as a whole, and a batch can take the daemon minutes.
LARGEST_PART = 1 << 16


@click.command(epilog="Example: zcat monday.jsonl.gz | guardctl feed")
@click.pass_obj
def feed(home: Home) -> None:
    """Send the trace on stdin to the running guard, as a sensor would.

    Lines that arrive together are checked before any is sent, so a file with a bad line teaches
    nothing. Events are dropped while the guard is locked, asking or paused. If the guard is not
    running it exits with 3, so restart a long-lived sensor. A sensor that names an exempt
    application must also say when that loses the focus.

    System mode refuses keys and pointer events, and stamps the others with its own clock. It
    ignores places while it sees any itself, and while it follows a companion it takes an arrival
    only for an id that the profile lists in full.
    """
    if was_closed(STDIN):
        raise BadInput("stdin is closed, and that is where the trace is read from")
    reply = request(home, protocol.Feed(), _checked_batches(sys.stdin.fileno()))
    if reply["ignored"]:
        click.echo(f"{reply['ignored']:,} events came while the guard was not reading", err=True)


def _checked_batches(source: int) -> Iterator[bytes]:
    number, rest, ended = 1, b"", False
    while not ended:
        arrived, ended = _arrivals(source)
        batch = rest + arrived
        whole = batch.rfind(b"\n") + 1
        if ended or len(batch) - whole > LONGEST_LINE:
            whole = len(batch)
        batch, rest = batch[:whole], batch[whole:]
        # A sensor may stay for months, so the limits of a trace hold for each batch alone.
        for _ in parse_lines(blocks_of(io.BytesIO(batch)), "stdin", number):
            pass
        number += batch.count(b"\n")
        yield from (batch[at : at + LARGEST_PART] for at in range(0, len(batch), LARGEST_PART))


def _arrivals(source: int) -> tuple[bytes, bool]:
    """Wait for input, and read until it goes quiet. Also return whether it has ended."""
    select.select([source], [], [])
    arrived = bytearray()
    deadline = time.monotonic() + LONGEST_WAIT
    while chunk := os.read(source, 1 << 20):
        arrived += chunk
        enough = len(arrived) >= LARGEST_BATCH or time.monotonic() > deadline
        if enough or not select.select([source], [], [], QUIET)[0]:
            return bytes(arrived), False
    return bytes(arrived), True
