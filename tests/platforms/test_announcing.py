"""Desktop notifications, and the command that a profile.files for an alarm."""

import asyncio
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from substitution_guard.platforms import alarm_command
from substitution_guard.platforms.alarm_command import run_alarm_command
from substitution_guard.platforms.linux.connections import bus as dbus
from substitution_guard.platforms.linux.connections.notify import notify

from ..generated.typing import OWNER
from ..rigs.desktop import adopt_environment
from ..support import wait_for


@pytest.fixture(autouse=True)
def session(bus, processes, monkeypatch):
    adopt_environment(processes, monkeypatch)


@pytest.mark.parametrize(
    ("abilities", "body"),
    [(["body", "body-markup"], "&lt;img src='x'&gt; &amp;"), (["body"], "<img src='x'> &")],
)
def test_a_notification_shows_outside_text_as_text(bus, abilities, body):
    bus.notifier.abilities = abilities
    asyncio.run(notify("a < b", "<img src='x'> &"))
    assert bus.notifier.shown == [("a < b", body)]


def test_a_notification_that_cannot_be_shown_is_logged(bus, monkeypatch):
    monkeypatch.setattr(dbus, "ANSWERS_WITHIN", 0.1)
    with capture_logs() as logs:
        with bus.notifier.hanging():
            asyncio.run(notify("to a hung server", ""))
        bus.notifier.stop()
        asyncio.run(notify("to no server", ""))
    assert [line["summary"] for line in logs] == ["to a hung server", "to no server"]


@pytest.mark.parametrize("text", ["a\0b", "a\udcffb"])
def test_text_that_the_bus_cannot_carry_is_logged_and_raises_nothing(text):
    with capture_logs() as logs:
        asyncio.run(notify("odd", text))
    assert [line["event"] for line in logs] == ["no notification shown"]


def test_a_server_that_answers_nonsense_raises_nothing(bus):
    bus.notifier.on_GetCapabilities = lambda _: ("u", 1)
    bus.notifier.on_Notify = lambda _: None
    with capture_logs() as logs:
        asyncio.run(notify("odd", ""))
    assert [line["event"] for line in logs] == ["no notification shown"]


def test_with_no_address_and_no_home_a_notification_raises_nothing(monkeypatch):
    for name in ("DBUS_SESSION_BUS_ADDRESS", "HOME", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with capture_logs() as logs:
        asyncio.run(notify("nowhere", ""))
    assert "no session bus" in logs[0]["why"]


def test_the_owner_is_told_when_guarding_starts(bus, guard):
    guard.start()
    guard.feed(OWNER.events(500))
    assert (guard.state(), bus.notifications) == ("learning", [])
    guard.feed(OWNER.events(4000, sitting=1))
    assert wait_for(lambda: bus.notifications, "a notification") == ["Guarding has started"]


def test_the_alarm_command_gets_its_arguments_and_the_reason_as_they_are(tmp_path):
    told, text = tmp_path / "told", "$(exit 1); 'a' `b` *"
    script = f'printf "%s|" "$0" "$GUARD_ACTION" "$GUARD_REASON" >{told}'
    asyncio.run(run_alarm_command(["sh", "-c", script, text], "lock", text))
    assert told.read_text() == f"{text}|lock|{text}|"


@pytest.mark.parametrize(
    ("program", "event"), [("no-such-program", "cannot start"), ("false", "failed")]
)
def test_an_alarm_command_that_fails_is_logged_without_its_arguments(program, event):
    with capture_logs() as logs:
        asyncio.run(run_alarm_command([program, "a-token"], "lock", ""))
    assert [(line["event"], line["program"]) for line in logs] == [
        (f"alarm_command {event}", program)
    ]
    assert "a-token" not in str(logs)


def test_an_alarm_command_that_hangs_is_ended_with_its_children(tmp_path, monkeypatch):
    monkeypatch.setattr(alarm_command, "PATIENCE", 1.0)
    pid = tmp_path / "pid"
    asyncio.run(run_alarm_command(["sh", "-c", f"sleep 600 & echo $! >{pid}; wait"], "lock", ""))
    arguments = Path("/proc", pid.read_text().strip(), "cmdline")
    wait_for(lambda: not (arguments.exists() and arguments.read_bytes()), "the child's end")
