"""What `guardctl doctor` finds on a phone."""

import asyncio
import os
from collections.abc import Awaitable
from contextlib import suppress

from ...errors import Unavailable
from ...storage.paths import Home
from ..host.checks import Check, Status
from . import advice, dumps, levels, touches
from . import setup as install
from .api import Api
from .levels import Level
from .routes import Console, Routes
from .shell.block import Block
from .shell.wrapper import INSIDE

# For all the questions together, however many of them hang.
ANSWERED_WITHIN = 22.0

_NEXT_LEVEL = {Level.API: advice.SECOND_LEVEL, Level.GRANTED: advice.THIRD_LEVEL}


def checks(home: Home, status: Status | None) -> list[Check]:
    found = asyncio.run(_ask_phone(Block(home).has_pin))
    return [*found, _service(status), _boot(), _this_shell()]


async def _ask_phone(has_pin: bool) -> list[Check]:
    of_api: list[Check] = []
    of_level: list[Check] = []
    known: asyncio.Future[Level] = asyncio.Future()
    try:
        async with asyncio.timeout(ANSWERED_WITHIN):
            await asyncio.gather(_check_api(of_api), _check_level(of_level, known))
    except TimeoutError:
        slow = "Termux:API, rish, adb or su is hanging, so some checks were left out"
        of_level.append(Check("phone", False, slow, advice.BATTERY, needed=False))
    if known.done():
        sees_places = any(one.ok for one in of_api if one.name in ("wifi", "cell", "location"))
        facts = known.result(), has_pin, sees_places
        of_level.append(Check("protects", True, levels.protects(*facts)))
        of_level.append(Check("does not protect", True, levels.does_not_protect(*facts)))
    return of_api + of_level


async def _check_api(found: list[Check]) -> None:
    api = Api()
    try:
        await api.battery_is_low()
    except Unavailable as why:
        found.append(Check("Termux:API", False, str(why), advice.API))
        return
    found.append(Check("Termux:API", True, "the app answers"))
    found.append(await _place("wifi", "access points are in view", api.access_points()))
    found.append(await _place("cell", "cells are in view", api.cells()))
    found.append(await _place("location", "there is a recent fix", api.fix()))


async def _place(name: str, when_ok: str, reading: Awaitable[object]) -> Check:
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
        if console is not None and is_top:
            with suppress(Unavailable):
                found += await _through_shell(console)


async def _through_shell(console: Console) -> list[Check]:
    found = []
    if dumps.has_secure_lock(await console.ask(dumps.KEYGUARD)):
        found.append(Check("screen lock", True, "unlocking needs a credential"))
    else:
        fix = "Set a PIN, pattern or password in Android's settings."
        found.append(Check("screen lock", False, "Android reports no secure lock", fix))
    has_screen = touches.find_touchscreen(await console.ask(touches.DEVICES)) is not None
    listed = f"getevent lists {'a' if has_screen else 'no'} multi-touch screen"
    return [*found, Check("touchscreen", has_screen, listed, needed=False)]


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
