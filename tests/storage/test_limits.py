"""Bad files, and files past each stated limit: a refusal within a gigabyte, and nothing stored."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from substitution_guard.storage.bundle import to_bundle
from substitution_guard.storage.packing import pack, unpack
from substitution_guard.storage.paths import Home
from substitution_guard.storage.store import Contents

from ..generated.person import store_whole_owner, whole_contents
from ..generated.typing import OWNER
from ..rigs.disk import files_in
from ..rigs.processes import Processes
from ..support import ROOT, SECRET, as_lines

GOOD = as_lines(OWNER.events(50)).encode()
NOISE = random.Random(0).randbytes(5000)


@pytest.fixture(scope="module")
def refusal(tmp_path_factory):
    """Give a command a file, check that it is refused as bad input, and return the message."""
    processes = Processes(folder := tmp_path_factory.mktemp("limits"))
    home = Home.at(folder)
    store_whole_owner(home.store)
    before = files_in(home.state)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    runner = processes.start(sys.executable, "-m", "tests.rigs.capped", cwd=ROOT, **pipes)

    def run(command, name, content=None):
        path = folder / name
        if content is not None:
            path.write_bytes(content() if callable(content) else content)
        print(json.dumps(["--home", str(folder), *command, str(path)]), file=runner.stdin)
        runner.stdin.flush()
        status, message = json.loads(runner.stdout.readline())
        assert (status, message.startswith(f"guardctl: {path}")) == (2, True), message
        assert len(message) < 5000
        assert files_in(home.state) == before
        return message

    yield run
    runner.communicate()


def cases(table):
    return pytest.mark.parametrize(("cause", "content"), table.items(), ids=list(table))


def many(count, kind, fields, apart=1.0):
    """Return a way to make a trace, in which `fields` gives each record's own."""
    records = ({"t": n * apart, "kind": kind, **fields(n)} for n in range(count))
    return lambda: "".join(f"{json.dumps(record)}\n" for record in records).encode()


@cases(
    {
        "line 101: the line is longer than 1,048,576 bytes": lambda: GOOD + b" " * (2 << 20),
        '"phase" must be "down", "move" or "up"': many(1, "touch", lambda n: {"phase": ["up"]}),
        '"dy" is missing': many(1, "touch", lambda n: {"phase": "move", "dx": 1}),
        '"dx" must be a number from -10,000': many(
            1, "touch", lambda n: {"phase": "move", "dx": 1e5}
        ),
        '"x" must be a number from -1,000 to 1,000': many(1, "motion", lambda n: {"x": 1001}),
        "line 1: the JSON is nested too deeply": b"[" * 1_000_000,
        "over 100 levels": b'{"t":1,"kind":"tap","x":%s}' % (b"[" * 100 + b"]" * 100),
        "50,000 events in one second": many(51_000, "tap", lambda n: {}, apart=1e-5),
        "256 different devices": many(257, "tap", lambda n: {"device": str(n)}),
        "256 different devices and companions": many(
            257, "companion", lambda n: {"id": str(n), "near": True}
        ),
        '"near" must be true or false': many(1, "companion", lambda n: {"id": "a", "near": 1}),
        '"id" must be Unicode text of at most 1,024': many(
            1, "companion", lambda n: {"id": "x" * 1025, "near": True}
        ),
        "more than 50,000 events": many(51_000, "motion", lambda n: dict.fromkeys("xyz", 1), 1e-5),
        "10,000 different applications": many(10_001, "app", lambda n: {"id": str(n)}),
        "50,000 different places": many(50_001, "wifi", lambda n: {"ids": [str(n)]}),
        "100,000 blank lines": b"\n" * 100_001,
        "at most 1,024 characters": many(1, "app", lambda n: {"id": "x" * 1025}),
        "at most 4,096 strings": many(1, "cell", lambda n: {"ids": ["x"] * 4097}),
        'line 101: "t" must be': GOOD + b'{"t":NaN,"kind":"tap"}',
        'line 101: "down" must be': GOOD + b'{"t":1,"kind":"key","code":30,"down":"yes"}',
        "line 1: not UTF-8": NOISE,
    }
)
@pytest.mark.slow
def test_a_bad_trace(refusal, cause, content):
    assert cause in refusal(["enroll"], "trace.jsonl", content)


@cases(
    {
        "damaged gzip data (Compressed file ended": gzip.compress(GOOD)[:-30],
        "damaged gzip data (Not a gzipped file": GOOD,
        "damaged gzip data (CRC": gzip.compress(GOOD)[:-8] + bytes(8),
        "longer than": lambda: gzip.compress(bytes(1 << 20)) * 4096,
        "over 200 times its size": lambda: gzip.compress(b'{"kind":"x"}%*s\n' % (9**6, b"")) * 9999,
    }
)
@pytest.mark.parametrize("command", ["enroll", "replay"])
def test_a_bad_gzipped_trace(refusal, command, cause, content):
    assert cause in refusal([command], "trace.jsonl.gz", content)


@pytest.mark.parametrize("command", [["score"], ["import"], ["profile", "check"]], ids=str)
def test_a_file_with_no_end(refusal, command):
    assert "er than" in refusal(command, "/dev/zero")


def laughs(levels):
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, levels)]
    return "\n".join(["a0: &a0 x", *lines]).encode()


@cases(
    {
        "larger than 262,144 bytes": b"#" * 262_145,
        "more than 10,000 values": laughs(30),
        "nested too deeply": b"a: " + b"[" * 100_000,
        ": nested too deeply": b"a: &a [*a]",
        "policy.rules": b"policy: {rules: [&a %s%s]}" % (b"x" * 100_000, b", *a" * 5000),
        "not UTF-8": NOISE,
        "line 2: policy.lock_below": b"policy:\n  lock_below: .nan",
        "line 2: groups.typing.weight": b"groups:\n  typing: {weight: NaN}",
        "line 1: policy.respond": b"policy: {respond: [1]}",
    }
)
def test_a_bad_profile(refusal, cause, content):
    assert cause in refusal(["profile", "check"], "bad.yaml", content)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def holding(model, name="typing"):
    return to_bundle(Contents(SECRET, 0, {name: model}))


def claiming(shape):
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return holding(zipped({"devices.npy": header.getvalue()}))


def pickled():
    buffer = io.BytesIO()
    np.savez(buffer, devices=np.array([print], dtype=object))
    return holding(buffer.getvalue())


def altered(group, name, change):
    def build():
        arrays = unpack(whole_contents().models[group])
        return holding(pack(arrays | {name: change(arrays.get(name))}), group)

    return build


@cases(
    {
        "not a model from `guardctl export`": NOISE,
        "not a zip file": lambda: to_bundle(whole_contents())[:-100],
        "unpacks to more than 64 MB": lambda: zipped({"typing.npz": bytes(65 << 20)}),
        "unpacks to more than 32 MB": lambda: holding(zipped({"a.npy": bytes(33 << 20)})),
        "more than 4,096 members": lambda: zipped(dict.fromkeys(map(str, range(4097)), b"")),
        "other than deflate": lambda: zipped({"a": b"a"}, zipfile.ZIP_BZIP2),
        "format 99, from a newer": lambda: zipped({"substitution-guard.json": '{"format": 99}'}),
        "a secret of 32 bytes": lambda: to_bundle(replace(whole_contents(), secret=b"short")),
        "unknown group, ../../x": lambda: holding(b"", "../../x"),
        "unknown group, \\x1b[2J": lambda: holding(b"", "\x1b[2J"),
        "not an array of numbers or text": pickled,
        "is too large": lambda: claiming((60_000, 60_000, 60_000)),
        "not of the size that it claims": lambda: claiming((1000,)),
        "it lacks": lambda: holding(pack({"x": np.zeros(1)})),
        "an impossible number": altered("mobility", "seconds", lambda old: old * np.nan),
        "uses holds an impossible": altered("apps", "app.uses", lambda old: -old),
        "more than 16 rows": altered("typing", "devices", lambda old: np.array(["x"] * 9999)),
        "no part of such a model": altered("pointer", "extra", lambda old: np.zeros(1)),
        "its apps model is damaged": altered("apps", "app.window", np.ravel),
    }
)
def test_a_bad_model(refusal, cause, content):
    assert cause in refusal(["import"], "model.zip", content)
