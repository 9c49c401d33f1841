import gzip

import pytest

from substitution_guard.errors import BadInput
from substitution_guard.events import (
    App,
    Button,
    Cell,
    Command,
    Key,
    Location,
    Move,
    Scroll,
    Tap,
    Wifi,
)
from substitution_guard.storage.traces.reader import read_trace

GOOD = b'{"t":1.5,"kind":"key","code":23,"down":true}\n'


def read(tmp_path, content, name="trace.jsonl"):
    (tmp_path / name).write_bytes(content)
    return list(read_trace(tmp_path / name))


def test_every_kind_is_read_and_unknown_ones_are_skipped(tmp_path):
    lines = b"""{"t":1,"kind":"key","code":23,"down":true,"device":"k","later":[1]}
{"t":2,"kind":"tap"}
{"kind":"heartbeat"}
{"t":3,"kind":"move","dx":-1,"dy":2.5}
{"t":4,"kind":"button","code":272,"down":false}
{"t":5,"kind":"scroll","dy":-1}
{"t":6,"kind":"app","id":"firefox","tz":3600}
{"t":7,"kind":"command","name":"ls","tz":0}
{"t":8,"kind":"location","lat":1.5,"lon":-2,"accuracy":20,"tz":0}
{"t":9,"kind":"wifi","ids":["a","b"],"tz":0}
{"t":10,"kind":"cell","ids":[],"tz":0}"""
    assert read(tmp_path, lines) == [
        Key(1, 23, True, "k"),
        Tap(2),
        Move(3, -1, 2.5),
        Button(4, 272, False),
        Scroll(5, -1),
        App(6, "firefox", 3600),
        Command(7, "ls"),
        Location(8, 1.5, -2, 20),
        Wifi(9, ("a", "b")),
        Cell(10, ()),
    ]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"\xef\xbb\xbf" + GOOD * 2, "bom.jsonl"),
        (GOOD.replace(b"\n", b"\r\n") * 2, "crlf.jsonl"),
        (b"\n" + GOOD + b"  \n" + GOOD.strip(), "blanks.jsonl"),
        (GOOD.replace(b"23", b"23.0") * 2, "floats.jsonl"),
        (gzip.compress(GOOD * 2, mtime=0), "packed.jsonl.gz"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content, name):
    assert read(tmp_path, content, name) == [Key(1.5, 23, True)] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{oops", "not one JSON object"),
        (b"[1]", "expected a JSON object"),
        (b'{"t":1}', '"kind" is missing'),
        (b'{"kind":"tap"}', '"t" is missing'),
        (b'{"t":NaN,"kind":"tap"}', '"t" must be'),
        (b'{"t":1700000000000,"kind":"tap"}', "Unix seconds"),
        (b'{"t":true,"kind":"tap"}', '"t" must be'),
        (b'{"t":1,"kind":"key","code":"a","down":true}', '"code" must be'),
        (b'{"t":1,"kind":"key","code":-1,"down":true}', '"code" must be'),
        (b'{"t":1,"kind":"key","code":30,"down":"false"}', '"down" must be true or false'),
        (b'{"t":1,"kind":"move","dx":Infinity,"dy":0}', '"dx" must be'),
        (b'{"t":1,"kind":"location","lat":91,"lon":0,"accuracy":5}', '"lat" must be'),
        (b'{"t":1,"kind":"wifi","ids":"home"}', '"ids" must be'),
        (b'{"t":1,"kind":"app","id":"\\ud800"}', '"id" must be'),
        (b"\xff\xfe\x00", "not UTF-8"),
        (b"[" * 500_000, "nested too deeply"),
        (b"1" * 5000, "too many digits"),
        (b" " * (1 << 21), "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    with pytest.raises(BadInput, match=f"trace.jsonl, line 2: .*{cause}"):
        read(tmp_path, GOOD + line + b"\n" + GOOD)


def test_the_events_before_a_bad_line_come_before_its_error(tmp_path):
    (path := tmp_path / "trace.jsonl").write_bytes(GOOD + b"{oops\n")
    events = read_trace(path)
    assert next(events) == Key(1.5, 23, True)
    with pytest.raises(BadInput, match="line 2"):
        next(events)


def test_missing_and_truncated_files_are_named(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.jsonl: No such file"):
        list(read_trace(tmp_path / "gone.jsonl"))
    with pytest.raises(BadInput, match=r"cut\.gz, line \d+ or later: damaged gzip"):
        read(tmp_path, gzip.compress(GOOD * 100)[:-12], "cut.gz")


def test_printing_an_event_shows_nothing_private():
    shown = repr([Key(1, 777, True), Location(1, 48.85, 2.35, 9), Wifi(1, ("Cafe",))])
    assert not any(secret in shown for secret in ("777", "48.85", "2.35", "Cafe"))


def test_a_devices_name_loses_the_padding_that_the_store_cannot_keep(tmp_path):
    lines = '{"t":1,"kind":"tap","device":"a\\u0000"}\n{"t":2,"kind":"tap","device":"é\\u0000"}'
    assert read(tmp_path, lines.encode()) == [Tap(1, "a"), Tap(2, "é")]


def test_one_object_over_two_last_lines_is_refused(tmp_path):
    (path := tmp_path / "t.jsonl").write_text('{"t": 1,\n"kind": "tap"}')
    with pytest.raises(BadInput, match="line 1"):
        list(read_trace(path))
