"""The evdev collector, over named pipes that stand in for the kernel's nodes."""

import asyncio
import errno
import os
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from evdev import ecodes as e

from substitution_guard.events import Key, Loss, Move, Tap
from substitution_guard.platforms.linux.input import evdev_input, evdev_node, reader
from substitution_guard.platforms.linux.input.evdev_decoder import RECORD
from substitution_guard.platforms.linux.input.evdev_input import NOT_READABLE, EvdevInput
from substitution_guard.platforms.linux.locking.logind import Logind
from substitution_guard.platforms.screen import POINTS_UNDER_A_LOCK

from ...generated.typing import OWNER, STRANGER
from ...rigs.collecting import context
from ...rigs.focus import await_collector
from ...rigs.guard import held_until
from ...rigs.input_nodes import KEYBOARD, MOUSE, POWER_BUTTON, TOUCHPAD, ioctl, key, report
from ...support import wait_for


@pytest.fixture
def rig(collecting, nodes, monkeypatch):
    monkeypatch.setattr(evdev_node, "ioctl", ioctl)
    return collecting


def start(rig, wants_pointer=True, logind=None):
    made_from = context(rig.events.append, rig.screen, wants_pointer)
    return rig.start(EvdevInput(made_from, logind))


def hear(rig, node, code=e.KEY_A):
    """Press a key once the node is being read, and return every event up to its release."""
    rig.until(lambda: node.is_open, "the node to be opened")
    node.press(code)
    rig.until(lambda: rig.events and getattr(rig.events[-1], "down", True) is False, "the key")
    heard = rig.events.copy()
    rig.events.clear()
    return heard


@pytest.mark.parametrize("device", [KEYBOARD, MOUSE, TOUCHPAD])
def test_a_node_is_opened_for_reading_alone_and_describes_itself(rig, nodes, device):
    fd, described = evdev_node.open_node(nodes.plug(0, device).path, [e.EV_MSC])
    with os.fdopen(fd, "rb"), pytest.raises(OSError, match="Bad file descriptor"):
        os.write(fd, b"x")
    assert described == device


def test_keys_and_motion_come_in_unix_time_and_other_nodes_are_closed(rig, nodes):
    keyboard, mouse, power = map(nodes.plug, range(3), (KEYBOARD, MOUSE, POWER_BUTTON))
    (nodes.folder / "event7").touch()  # It answers no ioctl.
    assert start(rig).health() == {
        "available": True,
        "detail": "keys and pointer from the kernel",
        "devices": ["Acme Keys", "Acme Mouse"],
    }
    now = time.time()
    keyboard.send(key(now - 5, e.KEY_A, 1), key(now - 4.92, e.KEY_A, 0))
    rig.until(lambda: rig.events, "the key")
    mouse.send(report(now, (e.EV_REL, e.REL_X, 3)))
    press, release, move = rig.until(lambda: len(rig.events) == 3 and rig.events, "the motion")
    assert (type(press), type(move)) == (Key, Move)
    assert (press.t, release.t - press.t) == (
        pytest.approx(now - 5, abs=1e-5),
        pytest.approx(0.08, abs=1e-5),
    )
    assert not power.is_open
    rig.until_idle()


def test_typing_at_one_node_rules_out_a_tap_at_another(rig, nodes):
    def tap(t):
        place = (e.EV_ABS, e.ABS_MT_POSITION_X, 500), (e.EV_ABS, e.ABS_MT_POSITION_Y, 300)
        lands = report(t, (e.EV_ABS, e.ABS_MT_TRACKING_ID, 1), *place)
        return lands + report(t + 0.05, (e.EV_ABS, e.ABS_MT_TRACKING_ID, -1))

    keyboard, pad = nodes.plug(0, KEYBOARD), nodes.plug(1, TOUCHPAD)
    start(rig)
    typed_at = hear(rig, keyboard)[0].t
    pad.send(tap(typed_at + 0.1), tap(typed_at + 1))
    rig.until(lambda: rig.events, "a click")
    assert [event.t - typed_at for event in rig.events] == pytest.approx([1, 1.05], abs=1e-3)


def test_with_no_pointer_group_no_mouse_is_held_open(rig, nodes):
    _, mouse = nodes.plug(0, KEYBOARD), nodes.plug(1, MOUSE)
    assert start(rig, wants_pointer=False).detail == "keys from the kernel"
    assert not mouse.is_open


def test_a_keyboard_keeps_its_name_through_replugging_at_any_number(rig, nodes):
    collector = start(rig)
    assert not collector.available and "plugged in" in collector.detail
    for number in (3, 11, 3):
        keyboard = nodes.plug(number, KEYBOARD)
        assert hear(rig, keyboard)[0].device == "Acme Keys"
        keyboard.unplug()
        rig.until(lambda: not collector.available, "the report")
        loss = rig.events.pop()
        assert loss == Loss(loss.t, Key, "Acme Keys")
    rig.until_idle()


def test_a_node_that_is_replaced_between_two_looks_is_opened_anew(rig, nodes):
    first = nodes.plug(0, POWER_BUTTON)
    start(rig)
    for name in ("Second", "Third"):
        first.unplug()
        first = nodes.plug(0, replace(KEYBOARD, name=name))
        assert hear(rig, first)[-1].device == name


def test_a_dead_node_is_dropped_before_udev_removes_it(rig, nodes, monkeypatch):
    def read(fd, size):
        if data := os.read(fd, size):
            return data
        raise OSError(errno.ENODEV, "No such device")

    monkeypatch.setattr(reader, "os", SimpleNamespace(read=read, close=os.close))
    sleeper, other = nodes.plug(0, replace(KEYBOARD, name="Bluetooth")), nodes.plug(1, KEYBOARD)
    collector = start(rig)
    sleeper.die()
    rig.until_idle()
    assert (collector.health()["devices"], sleeper.is_open) == (["Acme Keys"], False)
    assert hear(rig, other)
    sleeper.unplug()
    assert hear(rig, nodes.plug(0, replace(KEYBOARD, name="Bluetooth")))[-1].device == "Bluetooth"


def test_whichever_node_of_a_keyboard_is_live_it_is_the_same_keyboard(rig, nodes):
    second = nodes.plug(0, replace(KEYBOARD, name="Acme Keys Keyboard"))
    first = nodes.plug(1, KEYBOARD)
    start(rig)
    assert {hear(rig, node)[0].device for node in (first, second)} == {"Acme Keys"}


def test_a_remappers_virtual_keyboard_is_read_while_the_real_one_is_silent(rig, nodes):
    nodes.plug(0, KEYBOARD)
    start(rig)
    virtual = nodes.plug(1, replace(KEYBOARD, name="keyd virtual keyboard", model=(3, 0xFAC, 1)))
    assert [event.device for event in hear(rig, virtual)] == ["keyd virtual keyboard"] * 2


def test_a_name_that_is_not_utf_8_hides_no_keyboard(rig, nodes):
    keyboard = nodes.plug(0, replace(KEYBOARD, name=os.fsdecode(b"Acme\xae Keys")))
    start(rig)
    assert hear(rig, keyboard)[0].device == "Acme\N{REPLACEMENT CHARACTER} Keys"


def test_an_overflow_is_told_as_that_devices_loss(rig, nodes):
    keyboard, mouse = nodes.plug(0, KEYBOARD), nodes.plug(1, MOUSE)
    start(rig)
    for node in (keyboard, mouse):
        node.send(RECORD.pack(7, 0, e.EV_SYN, e.SYN_DROPPED, 0))
        rig.until_idle()
    assert rig.events == [Loss(7, Key, KEYBOARD.name), Loss(7, Move, MOUSE.name)]


def test_two_keyboards_in_use_keep_their_keys_in_order(rig, nodes):
    left, right = nodes.plug(0, KEYBOARD), nodes.plug(1, KEYBOARD)
    start(rig)
    for keyboard in (left, right, right, left, left):
        hear(rig, keyboard)
    left.press(e.KEY_LEFTCTRL)
    rig.run(asyncio.sleep(0.02))
    right.press(e.KEY_C)
    rig.until(lambda: len(rig.events) == 4, "both keys")
    assert [event.code for event in rig.events] == [e.KEY_LEFTCTRL] * 2 + [e.KEY_C] * 2


def test_input_that_has_waited_comes_whole_with_its_own_times(rig, nodes):
    keyboard, mouse = nodes.plug(0, KEYBOARD), nodes.plug(1, MOUSE)
    start(rig)
    for t in range(1, 6):
        mouse.send(report(t, (e.EV_REL, e.REL_X, t)))
        keyboard.send(key(t, e.KEY_A, t % 2))
        rig.until(lambda t=t: len(rig.events) == 2 * t, "the move and the key")
    for kind in (Move, Key):
        times = [event.t for event in rig.events if type(event) is kind]
        assert [t - times[0] for t in times] == pytest.approx(range(5), abs=1e-3)


def test_a_refusal_names_the_fix_and_ends_when_udev_permits(rig, nodes, monkeypatch):
    def open_node(path, ignored):
        if not path.stat().st_mode & 0o400:  # The tests may run as root, whom nothing refuses.
            raise PermissionError
        return evdev_node.open_node(path, ignored)

    monkeypatch.setattr(evdev_input, "open_node", open_node)
    keyboard = nodes.plug(0, KEYBOARD)
    keyboard.path.chmod(0)
    collector = start(rig)
    assert (collector.available, collector.detail) == (False, NOT_READABLE)
    keyboard.path.chmod(0o600)
    assert hear(rig, keyboard) and collector.available


def test_a_missing_folder_is_named(rig, nodes):
    nodes.folder.rmdir()
    assert start(rig).detail == f"cannot watch {nodes.folder}: No such file or directory"


def test_under_a_lock_no_key_is_known_and_the_end_of_the_password_is_dropped(rig, nodes):
    keyboard, mouse = nodes.plug(0, KEYBOARD), nodes.plug(1, MOUSE)
    start(rig)
    rig.screen.report("hint", True)
    rig.until_idle()
    keyboard.press(e.KEY_P)
    rig.until_idle()
    assert ([type(event) for event in rig.events], mouse.is_open) == ([Tap], False)
    rig.events.clear()
    keyboard.press(e.KEY_W)
    rig.screen.report("hint", False)
    assert [event.code for event in hear(rig, keyboard)] == [e.KEY_A] * 2
    rig.until(lambda: mouse.is_open, "the mouse")


@pytest.mark.parametrize("owner", [None, os.getuid()])
def test_nothing_is_open_unless_the_owner_is_known_to_have_the_seat(bus, rig, nodes, owner):
    keyboard, logind = nodes.plug(0, KEYBOARD), bus.logind
    logind.stop()
    follower = rig.start(Logind(rig.context, owner))
    start(rig, logind=None if owner is not None else follower)
    assert not keyboard.is_open
    logind.start()
    for leave, come_back in (
        (lambda: logind.log_in("2", os.getuid() + 1), lambda: logind.switch_to("1")),
        (lambda: logind.switch_to(None), lambda: logind.switch_to("1")),
        (lambda: logind.prepare_for("Sleep"), lambda: logind.prepare_for("Sleep", False)),
        (logind.stop, logind.start),
    ):
        assert [event.code for event in hear(rig, keyboard)] == [e.KEY_A] * 2
        leave()
        rig.until(lambda: not keyboard.is_open, "the node to be closed")
        keyboard.press(e.KEY_P)
        come_back()
    assert [event.code for event in hear(rig, keyboard)] == [e.KEY_A] * 2


def test_the_daemon_minds_a_stranger_and_not_a_replug_or_a_suspend(bus, nodes, trained):
    keyboard = nodes.plug(0, KEYBOARD)
    trained.start()
    await_collector(trained, "evdev")
    keyboard.unplug()
    await_collector(trained, "evdev", available=False)
    keyboard = nodes.plug(5, KEYBOARD)
    for is_asleep in (True, False):
        bus.logind.prepare_for("Sleep", is_asleep)
        wanted = [] if is_asleep else ["Acme Keys"]
        wait_for(lambda w=wanted: trained.status()["collectors"]["evdev"]["devices"] == w, "sleep")
    keyboard.play(OWNER.events(150, sitting=1))
    wait_for(lambda: (trained.status()["groups"]["typing"]["u"] or 0) > 0.5, "the owner's keys")
    assert (trained.state(), trained.status()["last_alarm"]) == ("guarding", None)
    keyboard.play(STRANGER.events(200))
    wait_for(lambda: bus.lock_requests, "the lock")
    bus.set_locked_hint(True)
    trained.await_state("locked")


def test_a_keyboard_that_keeps_dozing_under_a_lock_does_not_belie_it(bus, nodes, trained):
    def await_keyboards(names):
        wait_for(lambda: trained.status()["collectors"]["evdev"]["devices"] == names, "the change")

    trained.processes.env |= {"XDG_CURRENT_DESKTOP": "GNOME", "WAYLAND_DISPLAY": "absent"}
    trained.set_profile(response={"lock_command": held_until(trained.home / "never")})
    trained.start()
    assert trained.ask("lock")
    for _ in range(POINTS_UNDER_A_LOCK):
        keyboard = nodes.plug(0, KEYBOARD)
        await_keyboards([KEYBOARD.name])
        time.sleep(1)
        keyboard.unplug()
        await_keyboards([])
    assert trained.state() == "locked"
