"""What only a real phone and its owner can show, tried in one walk."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Protocol

from ....errors import GuardError, Unavailable
from ....storage.paths import Home
from ....storage.pin import hash_pin, pin_matches
from ...host.checks import Check, daemon_status
from ...prompt import TITLE
from .. import advice
from ..access import dumps
from ..access.api import Api
from ..access.levels import Level
from ..access.replies import Finger
from ..access.routes import Console, Route, Routes
from ..collectors import touches
from ..responses.challenge import ask_entry, ask_finger
from . import checks

# Android takes an app for idle, and may withhold its sensors, a minute after it leaves the front.
AWAY_FOR = 70.0
DIALOG_WITHIN = 60.0

AWAY = (
    "Next come the checks from behind another app. Answer y, and then for 80 seconds open two "
    "other apps in turn, and scroll in them. A fingerprint prompt will open, and then a dialog: "
    "give your finger, type anything but your PIN, and come back. Ready?"
)
ABOUT_PROMPTS = {
    "prompts in front": "Did the prompts open over the other app?",
    "hidden entry": "Did the dialog hide what you typed?",
    "notification": f'Is there a notification from "{TITLE}"?',
}
ABOUT_LATER = {
    "boot start": "If the phone has restarted since set-up, did the guard start by itself?",
    "battery": "If the guard has run for a day, was Termux's battery use bearable?",
}
WILL_LOCK = (
    "Last, the lock. If the guarded shells are blocked instead, hold Termux's icon and see "
    "whether Failsafe opens, before you give the PIN here. Lock now?"
)
ABOUT_LOCK = {
    "lock as seen": "Did Android ask for its own PIN, pattern or fingerprint?",
    "failsafe": "If the shells were blocked, did Failsafe open?",
}


class Dialogue(Protocol):
    """With the owner, at the terminal."""

    def tell(self, text: str) -> None: ...

    def ask(self, question: str) -> bool | None:
        """Return None for a question that is skipped."""


def walk(home: Home, owner: Dialogue, has_lock_command: bool) -> Iterator[Check]:
    yield _python()
    yield from _collectors(home)
    if owner.ask(AWAY):
        owner.tell("Go to another app now.")
        yield from asyncio.run(_from_behind(home))
        yield from asyncio.run(_prompts())
        yield from _answers(owner, ABOUT_PROMPTS, advice.PERMISSIONS)
    yield from _answers(owner, ABOUT_LATER, None)
    if owner.ask(WILL_LOCK):
        yield checks.try_lock(home, has_lock_command)
        yield from _answers(owner, ABOUT_LOCK, None)


def _python() -> Check:
    try:
        time.clock_gettime(time.CLOCK_BOOTTIME)
        return Check("python", pin_matches("0000", hash_pin("0000")), "scrypt and the boot clock")
    except (AttributeError, OSError, ValueError) as error:
        return Check("python", False, str(error), "pkg upgrade")


def _collectors(home: Home) -> Iterator[Check]:
    """Run an hour later, this shows what has lasted."""
    try:
        status = daemon_status(home) or {"collectors": {}}
    except (GuardError, OSError) as error:
        yield Check("guard", False, str(error), "guardctl restart")
        return
    for name, health in status["collectors"].items():
        yield Check(f"guard's {name}", health["available"], health["detail"], needed=False)


def _answers(owner: Dialogue, questions: dict[str, str], fix: str | None) -> Iterator[Check]:
    for name, question in questions.items():
        if (answer := owner.ask(question)) is not None:
            yield Check(name, answer, f"{question} {'Yes' if answer else 'No'}.", fix, needed=False)


async def _from_behind(home: Home) -> list[Check]:
    found = []
    async with Routes().best() as console:
        if console is None:
            await asyncio.sleep(AWAY_FOR)
        else:
            with suppress(Unavailable):
                found += await _listen(console)
    found.append(await checks.try_motion(home, "motion from behind"))
    fix = Api().fix()
    return [*found, await checks.try_place("location from behind", "there is a recent fix", fix)]


async def _listen(console: Console) -> list[Check]:
    """Count what each stream tells. Nothing else of it is kept."""
    route = console.route
    listing = await console.ask(touches.DEVICES) if route.level is Level.SHELL else ""
    screens = touches.find_touchscreens(listing)
    counting = asyncio.gather(
        _count(route, dumps.EVENTS, lambda line: dumps.resumed_app(line) is not None),
        *(_count(route, one.command, lambda line: "SYN_REPORT" in line) for one in screens),
    )
    await asyncio.sleep(AWAY_FOR)  # Even if the streams end early.
    apps, *reports = await counting
    fix = advice.SECOND_LEVEL
    found = [Check("event log", apps > 0, f"changes of app: {apps}", fix, needed=False)]
    if route.level is Level.SHELL:
        counts = f"reports from each candidate: {', '.join(map(str, reports)) or 'none'}"
        found.append(Check("touches", any(reports), counts, needed=False))
        dump = await console.ask(dumps.SURFACE)
        is_known = dumps.surface(dump) is not dumps.Surface.SECRET
        told = (
            f"dumpsys {'tells' if is_known else 'does not tell'} an app from a keyboard or a lock"
        )
        found.append(Check("surface", is_known, told, needed=False))
    return found


async def _count(route: Route, command: str, counts: Callable[[str], bool]) -> int:
    total = 0
    with suppress(TimeoutError, Unavailable):
        async with asyncio.timeout(AWAY_FOR), route.stream(command) as stream:
            async for line in stream.lines():
                total += counts(line)
    return total


async def _prompts() -> list[Check]:
    api, fix = Api(), advice.PERMISSIONS
    finger = await ask_finger(api, "A test: give your fingerprint")
    said = finger.name.lower().replace("_", " ")
    found = [Check("fingerprint", finger is Finger.MATCHED, said, fix, needed=False)]
    try:
        entry = await ask_entry(api, "A test", "Anything but your PIN", DIALOG_WITHIN)
        said = "it was dismissed" if entry is None else "it took an entry"
        found.append(Check("dialog", entry is not None, said, fix, needed=False))
    except Unavailable as why:
        found.append(Check("dialog", False, str(why), fix))
    with suppress(Unavailable):  # The owner is asked whether it came.
        await api.call("termux-notification", "-t", TITLE, "-c", "A test. Go back to Termux.")
    return found
