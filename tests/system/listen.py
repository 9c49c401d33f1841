"""Runs in the guest: makes a touchpad, and prints what the guard's collector makes of all input.

Two palms land on the pad, in the same slot, and then a finger taps it.
"""

import asyncio
import json
import sys

from evdev import AbsInfo, UInput
from evdev import ecodes as e

from substitution_guard.platforms.collector import Context
from substitution_guard.platforms.host.logs import silence_logging
from substitution_guard.platforms.linux.input.evdev_input import EvdevInput
from substitution_guard.platforms.screen import Screen
from substitution_guard.platforms.wiring import Wiring

FINGER, PALM = 0, 2
PLACES = (e.ABS_X, e.ABS_Y, e.ABS_MT_POSITION_X, e.ABS_MT_POSITION_Y)
HIGHEST = dict.fromkeys(PLACES, 1000) | {e.ABS_MT_SLOT: 4, e.ABS_MT_TOOL_TYPE: PALM}
HIGHEST[e.ABS_MT_TRACKING_ID] = 65535
TOUCHES = (e.BTN_TOUCH, e.BTN_TOOL_FINGER)


def tap(pad, number, tool):
    """The kernel leaves out every value that has not changed."""
    landing = {e.ABS_MT_SLOT: 0, e.ABS_MT_TRACKING_ID: number, e.ABS_MT_TOOL_TYPE: tool}
    for axes, is_down in (
        (landing | dict.fromkeys(PLACES, 100 * number), 1),
        ({e.ABS_MT_TRACKING_ID: -1}, 0),
    ):
        for axis, value in axes.items():
            pad.write(e.EV_ABS, axis, value)
        for key in TOUCHES:
            pad.write(e.EV_KEY, key, is_down)
        pad.syn()


def tell(event):
    print(json.dumps([type(event).__name__, event.code, event.down, event.device]), flush=True)


async def main():
    silence_logging()
    axes = [(axis, AbsInfo(0, 0, highest, 0, 0, 10)) for axis, highest in HIGHEST.items()]
    can = {e.EV_KEY: [*TOUCHES, e.BTN_LEFT], e.EV_ABS: axes}
    pad = UInput(can, "pad", vendor=2, input_props=[e.INPUT_PROP_POINTER])
    collector = EvdevInput(Context(Wiring(None, Screen(), tell), lambda _: True))
    listening = asyncio.create_task(collector.attempt())
    while "pad" not in collector.health()["devices"]:
        await asyncio.sleep(0.5)
    for number, tool in enumerate((PALM, PALM, FINGER), 1):
        tap(pad, number, tool)
        await asyncio.sleep(1)
    print("listening", file=sys.stderr, flush=True)
    await listening


if __name__ == "__main__":
    asyncio.run(main())
