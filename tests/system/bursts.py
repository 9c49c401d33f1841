"""Runs in the guest: fills the kernel's queues, and prints what the collector makes of them.

The collector cannot read until each burst is over. Keys come with scan codes, as by USB.
"""

import asyncio
from collections import Counter
from itertools import cycle, islice

from evdev import UInput
from evdev import ecodes as e

from substitution_guard.platforms.collector import Context
from substitution_guard.platforms.host.logs import silence_logging
from substitution_guard.platforms.linux.input.evdev_input import EvdevInput
from substitution_guard.platforms.screen import Screen
from substitution_guard.platforms.wiring import Wiring


def inject(keyboard, count):
    for code in islice(cycle(range(e.KEY_Q, e.KEY_P)), count):
        for value in (1, 0):
            keyboard.write(e.EV_MSC, e.MSC_SCAN, code)
            keyboard.write(e.EV_KEY, code, value)
            keyboard.syn()


def move(mouse, count):
    for _ in range(count):
        mouse.write(e.EV_REL, e.REL_X, 5)
        mouse.write(e.EV_REL, e.REL_Y, 5)
        mouse.syn()


async def main():
    silence_logging()
    keys = {e.EV_KEY: range(1, 128), e.EV_MSC: [e.MSC_SCAN]}
    pointer = {e.EV_KEY: [*keys[e.EV_KEY], e.BTN_LEFT], e.EV_REL: [e.REL_X, e.REL_Y]}
    keyboard, both = UInput(keys, "ducky", vendor=3), UInput(keys | pointer, "both", vendor=4)
    heard = []
    collector = EvdevInput(Context(Wiring(None, Screen(), heard.append), lambda _: True))
    listening = asyncio.create_task(collector.attempt())
    while not {"ducky", "both"} <= set(collector.health()["devices"]):
        await asyncio.sleep(0.5)
    for device, keystrokes, moves in (
        (keyboard, 15, 0),
        (keyboard, 20, 0),
        (both, 0, 42),
        (both, 1, 43),
    ):
        inject(device, keystrokes)
        move(device, moves)
        await asyncio.sleep(1)
        kinds = Counter(type(event).__name__ for event in heard)
        print(kinds["Key"], "keys,", kinds["Loss"], "lost")
        heard.clear()
    listening.cancel()


if __name__ == "__main__":
    asyncio.run(main())
