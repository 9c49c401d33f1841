"""Runs in the guest: injects keys while others gather, and prints what the collector makes of them.

Its arguments are the numbers of keystrokes. They come with scan codes, as a USB keyboard's do.
"""

import asyncio
import sys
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


async def main():
    silence_logging()
    keyboard = UInput({e.EV_KEY: range(1, 128), e.EV_MSC: [e.MSC_SCAN]}, "ducky", vendor=3)
    heard = asyncio.Queue()
    wiring = Wiring(None, Screen(), heard.put_nowait)
    collector = EvdevInput(Context(wiring, lambda _: True))
    listening = asyncio.create_task(collector.attempt())
    while "ducky" not in collector.health()["devices"]:
        await asyncio.sleep(0.5)
    for count in sys.argv[1:]:
        for _ in range(12):
            await asyncio.sleep(0.1)
            inject(keyboard, 1)
            await heard.get()
            await heard.get()
        inject(keyboard, int(count))
        await asyncio.sleep(1)
        kinds = Counter(type(heard.get_nowait()).__name__ for _ in range(heard.qsize()))
        print(*(f"{number} {kind}" for kind, number in kinds.items()))
    listening.cancel()


if __name__ == "__main__":
    asyncio.run(main())
