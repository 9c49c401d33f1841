"""Small things that many tests need."""

import json
import tempfile
import time
from dataclasses import asdict
from functools import cache
from pathlib import Path

from substitution_guard.engine.models import Owner
from substitution_guard.profile.files import load_profile

ROOT = Path(__file__).parent.parent
SECRET = bytes(range(32))


@cache
def profile_from(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "profile.yaml")
        path.write_text(text)
        return load_profile(path)


def enrolled(*traces):
    owner = Owner(SECRET, {})
    owner.enroll([owner.sample(trace) for trace in traces])
    return owner


def as_lines(events):
    records = ({"kind": type(event).__name__.lower(), **asdict(event)} for event in events)
    return "".join(json.dumps(record) + "\n" for record in records)


def write_trace(path, events):
    path.write_text(as_lines(events))
    return str(path)


def wait_for(condition, what, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return result
