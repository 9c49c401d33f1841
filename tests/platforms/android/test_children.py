"""Reading what a child prints."""

import asyncio
import os

from substitution_guard.platforms.android.access.children import LONGEST_LINE, Child


def heard_from(chunks, listen):
    async def run():
        reads, writes = os.pipe()
        listening = asyncio.create_task(listen(Child(reads, writes)))
        for chunk in chunks:
            await asyncio.sleep(0.01)
            os.write(writes, chunk)
        await asyncio.sleep(0.01)
        os.close(writes)
        try:
            return await listening
        finally:
            os.close(reads)

    return asyncio.run(run())


async def all_lines(child):
    return [line async for line in child.lines()]


def test_lines_are_whole_however_they_come():
    chunks = [b"one\r\ntw", b"o \xc3", b"\xa9\n\nla", b"st"]
    assert heard_from(chunks, all_lines) == ["one", "two é", "", "last"]


def test_an_endless_line_is_not_kept():
    *_, end, after = heard_from([b"x" * 30_000] * 10 + [b"\nafter\n"], all_lines)
    assert len(end) <= LONGEST_LINE and after == "after"


def test_lines_that_are_gathered_keep_their_own_times():
    heard = heard_from([b"a\nb\n", b"c\n"], lambda child: child.hear(gathers_for=60))
    (a, b, c), lines = zip(*heard, strict=True)
    assert lines == ("a", "b", "c") and a == b < c
