"""Each parser gives a sound value or its own kind of refusal, whatever it is given.

Termux:API's replies and evdev's records have such tests beside their others.
"""

import gzip
import io
import json
import math
import struct
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as some
from hypothesis.extra.numpy import array_shapes, arrays

from substitution_guard import durations
from substitution_guard.engine.patterns import is_listed
from substitution_guard.errors import BadInput, Unavailable
from substitution_guard.evaluation.papers.tables import read_table
from substitution_guard.events import Move
from substitution_guard.platforms.android.access import dumps, replies
from substitution_guard.platforms.android.collectors import touches
from substitution_guard.platforms.android.shell import keys
from substitution_guard.platforms.linux.input import x11_raw
from substitution_guard.profile.files import resolve_profile
from substitution_guard.profile.yaml_edit import with_values
from substitution_guard.profile.yaml_file import parse_yaml
from substitution_guard.shipped import shipped
from substitution_guard.storage.archives import members_of
from substitution_guard.storage.bundle import from_bundle, to_bundle
from substitution_guard.storage.packing import pack, unpack
from substitution_guard.storage.store import Contents
from substitution_guard.storage.traces.reader import parse_block, parse_lines, read_trace

from ..generated.strategies import events, json_values, mangled
from ..support import SECRET, as_lines

TRACE = b"""{"t":1.5,"kind":"key","code":23,"down":true,"device":"k"}
{"t":2,"kind":"move","dx":-1,"dy":2.5}
{"t":3,"kind":"location","lat":1.5,"lon":-2,"accuracy":20,"tz":0}
{"t":4,"kind":"wifi","ids":["a","b"]}
"""
TAP = b'{"t":1,"kind":"tap"}'
# Some are no JSON alone, but would be if lines were merely joined into an array.
ODD_LINES = [
    TAP,
    TAP + b"," + TAP,
    TAP + b",5",
    TAP[:-1] + b',"x":[1',
    TAP + b"]}",
    b'{"kind":"new"}',
]
PROFILE = b"""extends: strict
policy:
  challenge_below: 0.5
  exempt_apps: [&game steam, *game]
  rules:
    - {apps: [KeePassXC], challenge_below: 0.7}
response: {lock_command: [i3lock, -n], pin_deadline: 20s}
groups:
  typing: {weight: 2, members: [built_in]}
"""
ARRAYS = {"names": np.array(["a", "b"]), "counts": np.ones((2, 3))}
BUNDLE = Contents(SECRET, 0, {"typing": b"a model"})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsed")


def parsed(content):
    return list(parse_lines(content.splitlines(keepends=True), "trace"))


@given(some.lists(some.sampled_from([*TRACE.split(b"\n"), *ODD_LINES]), max_size=6))
@example([TAP + b"," + TAP, TAP[:-1] + b',"x":[1', TAP + b"]}"])
def test_a_sensors_block_and_a_files_are_read_as_their_lines_are(lines):
    def outcome(events):
        try:
            return [event for event in events if event is not None]
        except BadInput as error:
            return str(error)

    ended = [line + b"\n" for line in lines]
    block, singly = b"".join(ended), outcome(parse_lines(ended, "trace"))
    assert outcome(parse_lines([block], "trace")) == singly
    assert outcome(parse_block(block, "trace", 1)) == singly


def assert_valid(found):
    assert parsed(as_lines(found).encode()) == found


@given(
    some.lists(events, max_size=5),
    some.sampled_from(["", "\ufeff"]),
    some.sampled_from(["\n", "\r\n", "\n\n", " \r\n\t\r\n", "\n\ufeff"]),
)
def test_a_trace_reads_back_as_written_however_it_is_saved(folder, written, mark, ending):
    content = (mark + as_lines(written).replace("\n", ending)).encode()
    for name, saved in (("trace.jsonl", content), ("trace.gz", gzip.compress(content))):
        (folder / name).write_bytes(saved)
        assert list(read_trace(folder / name)) == written


@given(events, some.data(), json_values)
def test_a_record_with_any_value_in_a_field(event, data, value):
    record = json.loads(as_lines([event]))
    record[data.draw(some.sampled_from(sorted(record)))] = value
    try:
        found = parsed(json.dumps(record).encode())
    except BadInput as error:
        assert str(error).startswith('trace, line 1: "')
    else:
        assert_valid(found)


@given(mangled(TRACE), mangled(gzip.compress(TRACE, mtime=0)))
def test_a_mangled_trace(folder, plain, packed):
    for name, content in (("trace.jsonl", plain), ("trace.gz", packed)):
        (folder / name).write_bytes(content)
        try:
            found = list(read_trace(folder / name))
        except BadInput as error:
            assert str(error).startswith(f"{folder / name}, line ")
        else:
            assert_valid(found)


@given(mangled(PROFILE, (shipped("profiles") / "strict.yaml").read_bytes()))
def test_a_mangled_profile(folder, content):
    try:
        policy = resolve_profile(folder / "own.yaml", content).profile.policy
    except BadInput as error:
        assert "own.yaml" in str(error)
    else:
        assert 0 <= policy.lock_below <= policy.challenge_below <= 1


@given(mangled(PROFILE), some.text(max_size=6))
def test_an_edit_of_a_mangled_profile_sets_the_value_or_is_refused(content, value):
    with suppress(BadInput):
        edited = with_values(Path("own.yaml"), content, {("history", "keep"): value})
        assert parse_yaml(Path("own.yaml"), edited).data["history"]["keep"] == value


@given(some.text("0123456789.,smhd e-\u0663", max_size=8), some.integers(0, 10**9))
def test_any_duration(text, seconds):
    with suppress(ValueError):
        assert 0 <= durations.seconds(text) < math.inf
    assert durations.seconds(durations.exact(seconds)) == seconds


@given(some.text("ab[]!?-\\^ ", max_size=6), some.text("ab[]!?-\\^ ", max_size=6))
def test_in_a_pattern_only_the_star_is_special(name, other):
    assert is_listed(other, [name]) is (other == name)
    assert is_listed(f"{other}{name}{other}", [f"*{name}*"])


@given(
    arrays(
        some.sampled_from(["f4", "f8", "i8", "u1", "?", "U3"]), array_shapes(min_dims=0, min_side=0)
    )
)
def test_an_array_unpacks_as_it_was_packed(array):
    for given_array in (array, array.T):
        found = unpack(pack({"a": given_array}))["a"]
        assert (found.dtype, found.shape) == (given_array.dtype, given_array.shape)
        assert found.tobytes() == given_array.tobytes()


@given(mangled(pack(ARRAYS)), mangled(to_bundle(BUNDLE)))
def test_a_mangled_archive_gives_nothing_but_what_was_put_in(model, bundle):
    with suppress(ValueError):
        assert all(np.array_equal(array, ARRAYS[name]) for name, array in unpack(model).items())
    with suppress(BadInput):
        assert from_bundle(bundle).models.items() <= BUNDLE.models.items()


SAVED = members_of(pack(ARRAYS), 1000)["counts.npy"]


@pytest.mark.filterwarnings("ignore:.*created on Python 2")
@given(mangled(SAVED))
@example(SAVED.replace(b"(2, 3), }  ", b"(-2, -3), }"))
@example(SAVED.replace(b"(2, 3), }   ", b"(True, 6), }"))
@example(SAVED.replace(b"'<f8'", b"'>f8'"))
@example(SAVED.replace(b"'<f8'", b"'<c8'"))
@example(SAVED.replace(b"'<f8'", b"()   "))
@example(SAVED.replace(b"), }", b",   "))
def test_a_mangled_array_is_plain_and_no_larger_than_its_file_or_is_refused(saved):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("a.npy", saved)
    try:
        array = unpack(buffer.getvalue())["a"]
    except ValueError as error:
        assert str(error).startswith("a.npy ")
    else:
        assert array.dtype.kind in "iufbU" and array.dtype.isnative
        assert saved.endswith(array.tobytes())


CSV = b'width,"colour",class\n1.5,red,a\n2,"dark, blue",b\n?,red,a\n'
ARFF = b"@relation r\n@attribute w real\n@attribute class {a,b}\n@data\n1.5,a\n?,b\n{0 2,1 b}\n"


@given(mangled(CSV), mangled(ARFF))
def test_a_mangled_table(folder, csv, arff):
    for name, content in (("table.csv", csv), ("table.arff", arff)):
        (folder / name).write_bytes(content)
        try:
            table = read_table(folder / name)
        except BadInput as error:
            assert name in str(error)
        else:
            assert len(table.rows) == len(table.labels) > 0
            assert not np.isinf(table.rows).any()


@some.composite
def xinput_events(draw):
    """An event as the X server frames it, with any time, detail and axes."""
    kind, mask = draw(some.integers(13, 17)), draw(some.integers(0, 15))
    values = draw(some.binary(min_size=16 * mask.bit_count(), max_size=16 * mask.bit_count()))
    body = struct.pack("=II", mask, 0) + values
    stamp, detail = draw(some.integers(0, 2**32 - 1)), draw(some.integers(0, 255))
    source = draw(some.sampled_from([4, 5]))
    return struct.pack("=B3xIH2xIIHH8x", 35, len(body) // 4, kind, stamp, detail, source, 2) + body


@given(some.lists(xinput_events() | some.just(b"\x22" + bytes(31))), some.integers(1, 90))
def test_xinput_decodes_alike_however_its_bytes_arrive(packets, size):
    def decoded(chunks):
        devices = {4: x11_raw.Device("mouse", False), 5: x11_raw.Device("tablet", True)}
        decoder = x11_raw.RawDecoder(devices, x11_raw.ServerClock())
        return [event for chunk in chunks for event in decoder.decode(chunk, now=1e9)]

    def gist(events):
        """Moves that arrive together may be merged."""
        way = sum(complex(one.dx, one.dy) for one in events if type(one) is Move)
        return [one for one in events if type(one) is not Move], way

    wire = b"".join(packets)
    others, way = gist(whole := decoded([wire]))
    in_parts = decoded(wire[start : start + size] for start in range(0, len(wire), size))
    assert gist(in_parts) == (others, pytest.approx(way, abs=1e-3))
    assert all(abs(event.t - 1e9) <= 2 for event in whole)


DUMPS = b""" User "Owner" (id=0) (current): trusted=0, deviceLocked=0
mWakefulness=Awake
 showing=false secure=true mInputShown=false
topResumedActivity=ActivityRecord{1a2b u0 org.example.app/.Main t7}
I wm_set_resumed_activity: [0,org.example.app/.Main,resumeTopActivity]
localhost:5555\tdevice
"""


@given(mangled(DUMPS))
def test_a_mangled_dump_yields_only_names_that_are_safe_in_a_command(content):
    text = content.decode(errors="replace")
    for name in (dumps.foreground(text), dumps.resumed_app(text), dumps.own_adb_serial(text)):
        assert name is None or all(letter.isalnum() or letter in "._:-" for letter in name)
    assert {dumps.is_locked(text), dumps.is_awake(text)} <= {None, True, False}
    if dumps.surface(text) is not dumps.Surface.SECRET:
        assert "deviceLocked=0" in text
        assert "showing=false" in text


@given(mangled(b'WARNING: linker\n{"latitude": 1.5, "longitude": 2, "accuracy": 9, "error_": []}'))
def test_a_mangled_reply_of_termux(content):
    with suppress(Unavailable):
        fix = replies.fix(replies.decode(content.decode(errors="replace")))
        assert (abs(fix.lat) <= 90, abs(fix.lon) <= 180, fix.accuracy > 0) == (True,) * 3


LISTING = b"""add device 1: /dev/input/event2
 ABS_MT_SLOT : value 0, min 0, max 9
 ABS_MT_POSITION_X : value 0, min 0, max 1079
 ABS_MT_POSITION_Y : value 0, min 0, max 2399
 INPUT_PROP_DIRECT
"""
SWIPE = b"""[ 10.000] EV_ABS ABS_MT_TRACKING_ID 00000001
[ 10.000] EV_ABS ABS_MT_POSITION_X 00000100
[ 10.000] EV_SYN SYN_REPORT 00000000
[ 10.020] EV_ABS ABS_MT_POSITION_X 00000180
[ 10.020] EV_SYN SYN_REPORT 00000000
[ 10.040] EV_ABS ABS_MT_TRACKING_ID ffffffff
[ 10.040] EV_SYN SYN_REPORT 00000000
"""


CONVERTERS = (touches.as_touch, touches.as_pointing, touches.as_keystroke)


@given(some.just(LISTING) | mangled(LISTING), mangled(SWIPE))
def test_mangled_lines_of_getevent(listing, lines):
    if not (screens := touches.find_touchscreens(listing.decode(errors="replace"))):
        return
    screen = screens[0]
    assert screen.node.removeprefix("/dev/input/event").isdigit()
    fingers = touches.Fingers(screen)
    for line in lines.decode(errors="replace").splitlines():
        fingers.push(line)
    for contact in fingers.take_lifted():
        found = [event for convert in CONVERTERS for event in convert(contact, 1e9)]
        assert "Infinity" not in as_lines(found)
        assert "NaN" not in as_lines(found)


READS = some.lists(mangled(b"a", b"\x1b[A", b"\x1b[200~pasted\x1b[201~", b"4711\r", b"\x7f"))


@given(READS)
def test_any_input_at_a_terminal(reads):
    strokes, entry = keys.Keystrokes(), keys.PinEntry(last_key_at=-math.inf)
    for now, read in enumerate(reads):
        assert not strokes.is_key(read, now, is_secret=True)
        typed = entry.push(read, now)
        assert typed is None or not any(letter < " " for letter in typed)
    assert entry.push(b"\x154711\r", len(reads)) == "4711"
