"""What `guardctl doctor` finds on a phone."""

import asyncio
import os
from collections.abc import Awaitable
from contextlib import suppress

from ....control import protocol
from ....control.client import request
from ....errors import GuardError, Unavailable
from ....storage.paths import Home
from ...host.checks import Check, Status
from .. import advice
from ..access import dumps, levels
from ..access.api import Api
from ..access.levels import Capabilities, Level
from ..access.routes import Console, Routes
from ..collectors import touches
from ..collectors.accelerometer import Accelerometer
from ..collectors.motion import AndroidMotion
from ..phone import read_screen
from ..responses.lock import Locking
from ..shell.block import Block
from ..shell.wrapper import INSIDE
from . import installation as install

# For all the questions together, however many of them hang.
ANSWERED_WITHIN = 22.0
# New values a second. Android gives about 15, and fewer than this cannot show a stride.
SLOWEST_MOTION = 7.0

_NEXT_LEVEL = {Level.API: advice.SECOND_LEVEL, Level.GRANTED: advice.THIRD_LEVEL}


def checks(home: Home, status: Status | None, has_lock_command: bool = False) -> list[Check]:
    found = asyncio.run(_ask_phone(home, has_lock_command))
    return [*found, *_motion_lately(status), _service(status), _boot(), _this_shell()]


def try_lock(home: Home, has_lock_command: bool) -> Check:
    try:
        is_held = request(home, protocol.Lock(), patience=None)
        told = request(home, protocol.Status())["platform"].get("last_lock")
    except GuardError as error:
        return Check("lock", False, str(error), "guardctl setup")
    if told is None and is_held:
        return Check("lock", True, "the phone was locked, or its guarded shells blocked")
    locking = Locking(told or Locking.FAILED)
    if locking is Locking.BY_SHELL and has_lock_command:
        return Check("lock", False, f"lock_command did not lock; {locking}", advice.LOCK, False)
    if locking.is_confirmed:
        return Check("lock", True, locking.value)
    detail = f"{locking}; {'the guarded shells are' if is_held else 'with no PIN, no shell is'}"
    if locking in (Locking.FAILED, Locking.STAYED_LIT):
        return Check("lock", False, f"{detail} blocked", advice.LOCK, needed=not is_held)
    fix = f"The first level cannot see the lock. {advice.SECOND_LEVEL}"
    return Check("lock", False, f"{detail} blocked", fix, needed=False)


async def try_motion(home: Home, name: str = "motion") -> Check:
    """The sensor has one reader, so a guard that is running is asked to try it."""
    try:
        try:
            reply = await asyncio.to_thread(
                request, home, protocol.TryMotion(), patience=ANSWERED_WITHIN
            )
        except GuardError:
            reply = await Accelerometer(Api()).trial()
    except Unavailable as why:
        reply = str(why)
    if isinstance(reply, str):
        return Check(name, False, reply, advice.MOTION, needed=False)
    detail = f"the accelerometer gives {reply:.0f} readings a second"
    return Check(name, reply >= SLOWEST_MOTION, detail, advice.MOTION, needed=False)


async def _ask_phone(home: Home, has_lock_command: bool) -> list[Check]:
    of_api: list[Check] = []
    of_level: list[Check] = []
    known: asyncio.Future[Level] = asyncio.Future()
    try:
        async with asyncio.timeout(ANSWERED_WITHIN):
            await asyncio.gather(_check_api(of_api, home), _check_level(of_level, known))
    except TimeoutError:
        slow = "Termux:API, rish, adb or su is hanging, so some checks were left out"
        of_level.append(Check("phone", False, slow, advice.BATTERY, needed=False))
    if known.done():
        working = {one.name for one in of_api if one.ok}
        sees_places = not working.isdisjoint(("wifi", "cell", "location"))
        capabilities = Capabilities(
            known.result(), Block(home).has_pin, has_lock_command, sees_places, "motion" in working
        )
        of_level.append(Check("protects", True, capabilities.protects()))
        of_level.append(Check("does not protect", True, capabilities.does_not_protect()))
    return of_api + of_level


async def _check_api(found: list[Check], home: Home) -> None:
    api = Api()
    try:
        await api.battery_is_low()
    except Unavailable as why:
        found.append(Check("Termux:API", False, str(why), advice.API))
        return
    found.append(Check("Termux:API", True, "the app answers"))
    found.append(await try_place("wifi", "access points are in view", api.access_points()))
    found.append(await try_place("cell", "cells are in view", api.cells()))
    found.append(await try_place("location", "there is a recent fix", api.fix()))
    found.append(await try_motion(home))


async def try_place(name: str, when_ok: str, reading: Awaitable[object]) -> Check:
    try:
        await reading
    except Unavailable as why:
        fix = f"Turn location on. {advice.PERMISSIONS}"
        return Check(name, False, str(why), fix, needed=False)
    return Check(name, True, when_ok, needed=False)


async def _check_level(found: list[Check], known: asyncio.Future[Level]) -> None:
    routes = Routes()
    async with routes.best() as console:
        level = Level.API if console is None else console.route.level
        is_top = level is Level.SHELL
        why = "" if is_top else f" ({'; '.join(routes.obstacles.values())})"
        detail = levels.spoken(level) + why
        found.append(Check("level", is_top, detail, _NEXT_LEVEL.get(level), needed=False))
        known.set_result(level)
        if console is None:
            found.append(await _screen_state())
        elif is_top:
            with suppress(Unavailable):
                found += await _through_shell(console)


async def _screen_state() -> Check:
    if await read_screen() is not None:
        return Check("screen state", True, "getprop tells whether it is on", needed=False)
    detail = "it cannot be read, so motion is read only just after a key in a guarded shell"
    return Check("screen state", False, detail, advice.SECOND_LEVEL, needed=False)


async def _through_shell(console: Console) -> list[Check]:
    found = []
    if dumps.has_secure_lock(await console.ask(dumps.KEYGUARD)):
        found.append(Check("screen lock", True, "unlocking needs a credential"))
    else:
        fix = "Set a PIN, pattern or password in Android's settings."
        found.append(Check("screen lock", False, "Android reports no secure lock", fix))
    count = len(touches.find_touchscreens(await console.ask(touches.DEVICES)))
    listed = f"multi-touch screens that getevent lists: {count}"
    return [*found, Check("touchscreen", count > 0, listed, needed=False)]


def _motion_lately(status: Status | None) -> list[Check]:
    """Termux is in front just now. Only the guard has tried the sensor from behind other apps."""
    health = status and status["collectors"].get(AndroidMotion.name)
    if not health or health["available"]:
        return []
    return [Check("motion lately", False, health["detail"], advice.MOTION, needed=False)]


def _service(status: Status | None) -> Check:
    if install.is_running():
        return Check("service", True, "termux-services runs the guard")
    if status is not None:
        return Check("service", False, "the guard was started by hand", "guardctl setup", False)
    if not install.service_folder().exists():
        return Check("service", False, "it is not installed", "guardctl setup")
    if install.has_failed():
        return Check("service", False, "it failed", f"Read its log:\n  tail {install.log_file()}")
    fix = f"Open a new Termux session, and run `guardctl restart`. {advice.PHANTOMS}"
    return Check("service", False, "it is not running", fix)


def _boot() -> Check:
    if install.boot_script().exists():
        return Check("boot", True, "Termux:Boot, if installed, starts the guard", needed=False)
    return Check("boot", False, "there is no Termux:Boot script", "guardctl setup", needed=False)


def _this_shell() -> Check:
    if os.environ.get(INSIDE):
        return Check("shell", True, "this one is guarded", needed=False)
    return Check("shell", False, "this one is not guarded", install.shell_advice(), needed=False)
