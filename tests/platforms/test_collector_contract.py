"""What every collector of every platform promises."""

import asyncio
import inspect
import pkgutil
from importlib import import_module
from unittest.mock import Mock

import pytest

from substitution_guard import platforms
from substitution_guard.events import Event
from substitution_guard.platforms.android.termux import Termux
from substitution_guard.platforms.collector import Collector
from substitution_guard.platforms.linux.desktop import Desktop
from substitution_guard.platforms.linux.desktops.catalogue import DESKTOPS
from substitution_guard.platforms.wiring import Wiring
from substitution_guard.profile.files import load_profile
from substitution_guard.storage.paths import Home

# These watch /proc, which is always there.
NEED_NOTHING = {"lockers"}
SESSIONS = [
    {"DISPLAY": ":0"},
    *({"WAYLAND_DISPLAY": "none", "XDG_CURRENT_DESKTOP": one.name or ""} for one in DESKTOPS),
]


def every_kind():
    """Found in the source, so that one that no platform lists fails too."""
    for found in pkgutil.walk_packages(platforms.__path__, f"{platforms.__name__}."):
        if found.name.endswith(".gtk_overlay"):  # A program for the system's Python, with GTK.
            continue
        for _, kind in inspect.getmembers(import_module(found.name), inspect.isclass):
            is_own = kind.__module__ == found.name
            if is_own and issubclass(kind, Collector) and not is_a_base(kind):
                yield kind


def is_a_base(kind):
    return inspect.isabstract(kind) and kind.__subclasses__()


KINDS = list(every_kind())


@pytest.fixture
def listed(collecting, tmp_path, monkeypatch):
    """Every platform's collectors, on a machine with no display, bus, device or program."""
    for name in ("PATH", "PREFIX", "ANDROID_ROOT"):
        monkeypatch.setenv(name, str(tmp_path))
    profile = load_profile().with_policy(tethers=["*"])
    everything = profile.collectors.model_copy(update={"geoclue": True})
    profile = profile.model_copy(update={"collectors": everything})
    own = {"home": Home.at(tmp_path), "screen": collecting.screen, "emit": collecting.events.append}
    wiring = Wiring(**dict.fromkeys(inspect.signature(Wiring).parameters, Mock()) | own)
    made = Termux(wiring, profile).make_collectors()
    for variables in SESSIONS:
        with monkeypatch.context() as session:
            for name, value in variables.items():
                session.setenv(name, value)
            made += Desktop(wiring, profile).make_collectors()
    return {type(one): one for one in made}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_collector_keeps_the_contract(kind, listed, collecting):
    assert kind in listed, "no platform lists it"
    collector = listed[kind]
    assert [other.name for other in KINDS].count(kind.name) == 1
    assert all(issubclass(emitted, Event) for emitted in kind.emits)
    assert collector.remedy

    async def run_for_a_moment():
        running = asyncio.create_task(collector.supervise())
        async with asyncio.timeout(30):
            await collector.has_tried.wait()
        return running

    running = collecting.run(run_for_a_moment())
    assert collector.available == (kind.name in NEED_NOTHING)
    assert collector.detail != "starting" and not collector.detail.startswith("failed with")
    assert collecting.wakings(0.2) < 30
    assert not collecting.events

    running.cancel()
    collecting.until(running.done, "its end", 5)
    assert running.cancelled() or running.exception() is None
