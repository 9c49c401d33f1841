"""A stand-in for /dev/input: named pipes that carry the kernel's records, and its ioctls answered.

Run as a module, it is `guardctl` with those answers.
"""

import errno
import json
import os
import struct
import sys
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from evdev import ecodes as e

from substitution_guard.platforms.linux.input import evdev_node
from substitution_guard.platforms.linux.input.evdev_decoder import RECORD
from substitution_guard.platforms.linux.input.evdev_device import Axis, Device

from ..support import wait_for
from .lockers import put_on_path

KEYBOARD = Device("Acme Keys", (3, 0x1234, 1), frozenset(range(1, 128)))
MOUSE = Device(
    "Acme Mouse",
    (3, 0x1234, 2),
    frozenset({e.BTN_LEFT, e.BTN_RIGHT}),
    frozenset({e.REL_X, e.REL_Y, e.REL_WHEEL, e.REL_WHEEL_HI_RES}),
)
# 100 by 60 millimetres, at 10 units to the millimetre.
_WIDE, _HIGH = Axis(0, 1000, 10), Axis(0, 600, 10, lowest=-5)
TOUCHPAD = Device(
    "Acme Touchpad",
    keys=frozenset({e.BTN_LEFT, e.BTN_TOUCH, e.BTN_TOOL_FINGER, e.BTN_TOOL_DOUBLETAP}),
    absolute={
        e.ABS_X: _WIDE,
        e.ABS_Y: _HIGH,
        e.ABS_MT_SLOT: Axis(0, 4, 0),
        e.ABS_MT_POSITION_X: _WIDE,
        e.ABS_MT_POSITION_Y: _HIGH,
    },
    properties=frozenset({e.INPUT_PROP_POINTER}),
)
COMBINED = replace(MOUSE, keys=MOUSE.keys | KEYBOARD.keys)
POWER_BUTTON = Device("Power Button", keys=frozenset({e.KEY_POWER}))


def report(t, *changes):
    """Return one report, of changes given as (type, code, value)."""
    seconds, micros = divmod(round(t * 1e6), 10**6)
    records = (*changes, (e.EV_SYN, e.SYN_REPORT, 0))
    return b"".join(RECORD.pack(seconds, micros, *record) for record in records)


def key(t, code, value):
    return report(t, (e.EV_MSC, e.MSC_SCAN, 0x70000 + code), (e.EV_KEY, code, value))


class Node:
    def __init__(self, path, device):
        self.path = path
        # The pipe gets its name only once it has a writer, as a node has its device.
        unnamed = path.with_name("new")
        os.mkfifo(unnamed)
        self._fd = os.open(unnamed, os.O_RDWR)
        facts = asdict(device) | {"absolute": list(device.absolute.items())}
        _facts(path).write_text(json.dumps(facts, default=list))
        unnamed.rename(path)

    def send(self, *reports):
        for one in reports:
            os.write(self._fd, one)

    def press(self, code):
        now = time.time()
        self.send(key(now, code, 1), key(now, code, 0))

    def play(self, events):
        """Send key events at once, stamped as if they were typed from now on.

        The guard drops what is queued when a lock or a cover begins or ends. So a test must wait
        for that change before it plays the keys that are to follow it.
        """
        shift = time.time() - events[0].t
        self.send(*(key(event.t + shift, event.code, int(event.down)) for event in events))

    def type_a_password(self):
        """At a lock screen: after a pause, and for longer than a lock takes to fade."""
        time.sleep(1.2)
        for _ in range(8):
            self.press(e.KEY_A)
            time.sleep(0.2)

    def type_until(self, condition):
        """Go on with a sentence, as somebody does who has not seen the prompt."""
        wait_for(lambda: self.press(e.KEY_A) or condition(), "the end of the sentence")

    @property
    def is_open(self):
        """Whether this process has it open, other than here."""
        links = []
        for fd in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                links += [fd.readlink()] * (int(fd.name) != self._fd)
        return self.path in links

    def die(self):
        """The device has gone, and udev has yet to remove its node."""
        os.close(self._fd)
        self._fd = None

    def unplug(self):
        if self._fd is not None:
            self.die()
        self.path.unlink(missing_ok=True)


class InputNodes:
    def __init__(self, processes):
        self.folder = Path(processes.env["SUBSTITUTION_GUARD_INPUT_DIR"])
        self.folder.mkdir()
        self._nodes = []
        command = f"{sys.executable} -m {__name__}"
        root = Path(__file__).parents[2]
        put_on_path(processes, "guardctl", f'PYTHONPATH={root} exec {command} "$@"')

    def plug(self, number, device):
        self._nodes.append(Node(self.folder / f"event{number}", device))
        return self._nodes[-1]

    def close(self):
        for node in self._nodes:
            node.unplug()


def _facts(path):
    return path.with_name(f"facts-of-{path.name}")


def ioctl(fd, request, buffer):
    """Answer as linux/input.h lays down. A request that changes a device, as a grab does, fails."""
    if request == 0x40104593:
        assert buffer in [struct.pack("IIQ", kind, 0, 0) for kind in (e.EV_MSC, e.EV_REL, e.EV_ABS)]
        with suppress(BlockingIOError):  # A node that has just been opened has nothing queued.
            os.read(fd, 1 << 16)
        return buffer
    assert request & 0xC000FF00 == 0x80004500 and request >> 16 & 0x3FFF == len(buffer)
    try:
        facts = json.loads(_facts(Path(f"/proc/self/fd/{fd}").readlink()).read_text())
    except FileNotFoundError:
        raise OSError(errno.ENOTTY, "not an input node") from None
    axes = dict(facts["absolute"])
    sets = {0x09: facts["properties"], 0x21: facts["keys"], 0x22: facts["relative"], 0x23: axes}
    number = request & 0xFF
    if number in sets:
        return sum(1 << bit for bit in sets[number]).to_bytes(len(buffer), "little")
    if number == 0x02:
        return struct.pack("4H", *facts["model"], 0x111)
    if number == 0x06:
        return os.fsencode(facts["name"]).ljust(len(buffer), b"\0")
    value, span, resolution, lowest = axes[number - 0x40]
    return struct.pack("6i", value, lowest, lowest + span, 1, 2, resolution)


if __name__ == "__main__":
    from substitution_guard.cli import main

    evdev_node.ioctl = ioctl
    main()
