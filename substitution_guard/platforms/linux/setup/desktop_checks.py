"""Whether this Linux desktop can be read, asked for the PIN, locked and notified."""

import asyncio
import math
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....control.client import request
from ....control.protocol import Lock, ReadProfile
from ....profile.files import profile_from_dump
from ....profile.models import PolicySettings
from ....storage.paths import Home
from ...host.checks import IF_UNSEEN, Check, Status
from ...host.logs import silence_logging
from ...host.programs import at_home
from .. import session
from ..connections.bus import BusError
from ..connections.notify import server_name
from ..desktops.catalogue import current_desktop
from ..desktops.leniency import lockers_leniencies
from ..locking.lock import installed_lockers
from ..session import IN_THE_DESKTOP
from ..standalone import Standalone, stored_profile
from .finger_check import finger_check
from .prompt_check import prompt_check
from .service_checks import start_agent

Health = Mapping[str, Mapping[str, Any]]


def desktop_checks(
    home: Home, status: Status | None, tries_lock: bool, tries_prompt: bool
) -> list[Check]:
    silence_logging()
    session.adopt_wayland_display()
    return asyncio.run(_examine(home, status, tries_lock, tries_prompt))


async def _examine(
    home: Home, status: Status | None, tries_lock: bool, tries_prompt: bool
) -> list[Check]:
    health: Health = {}
    profile = stored_profile(home)
    if status is not None:
        health = status["collectors"]
        profile = profile_from_dump(request(home, ReadProfile())["settings"])
    elif not home.system_owner:
        async with Standalone.of(home, profile) as desktop:
            health = desktop.supervisor.health()
    found = [_collector(name, one) for name, one in health.items()]
    if home.system_owner and os.geteuid() == 0:
        return [*found, Check("desktop", False, "root cannot see it", IN_THE_DESKTOP, False)]
    found += [
        await prompt_check(profile.response.pinentry, tries_prompt),
        await finger_check(home, status, profile.response),
        await _notifications(),
        *_password_checks(profile.response.lock_command),
        *_rule_checks(profile.policy, health, bool(home.system_owner)),
    ]
    if tries_lock:  # Last, since nothing can be shown after it.
        return [*found, await _real_lock(home, status)]
    return [*found, _way_to_lock(profile.response.lock_command, health)]


def _collector(name: str, health: Mapping[str, Any]) -> Check:
    is_well, detail = health["available"], health["detail"]
    if devices := health.get("devices"):
        detail += f": {'; '.join(devices)}"
    if name == "agent":  # Only its own session can say how to start it.
        return Check(name, is_well, detail, None if is_well else start_agent())
    return Check(name, is_well, detail, health.get("fix"), health.get("needed", False))


async def _notifications() -> Check:
    try:
        server = await server_name()
    except BusError as error:
        known = "mako" if session.is_wayland() else "dunst"
        fix = f"Install a notification server, such as {known}."
        return Check("notifications", False, str(error), fix, needed=False)
    return Check("notifications", True, f"{server} shows them", needed=False)


def _password_checks(lock_command: Sequence[str] | None) -> Iterator[Check]:
    """A delay after idleness is usual, and spares no lock of the guard's."""
    own = current_desktop().leniency()
    others = lockers_leniencies(lock_command) if session.is_wayland() else ()
    for one in filter(None, [own, *others]):
        if one.is_for_idleness:
            detail = (
                f"an idle lock asks for none in its first {one.seconds:g} s, and proves nothing"
            )
            yield Check("password", True, detail, needed=False)
        else:
            is_never = math.isinf(one.seconds)
            when = "" if is_never else f" for {one.seconds:g} s"
            detail = f"with {one.setting}, anybody can dismiss the lock screen{when}"
            yield Check("password", False, detail, one.fix, needed=is_never)


def _rule_checks(policy: PolicySettings, health: Health, is_system: bool) -> Iterator[Check]:
    if policy.exempt_apps and is_system:
        detail = "exempt_apps does nothing: system mode takes no such word from the session"
        yield Check("rules", False, detail, "Remove it, and use: guardctl pause", needed=False)
    names_apps = any(rule.apps for rule in policy.rules)
    has_focus = any(name.endswith("focus") and one["available"] for name, one in health.items())
    if (names_apps or (policy.exempt_apps and not is_system)) and not has_focus:
        detail = "those for applications do nothing, since nothing tells which has the focus"
        fix = "See the focus check. To guard one program, start it with: guardctl require -- NAME"
        yield Check("rules", False, detail, fix, needed=False)


def _way_to_lock(command: Sequence[str] | None, health: Health) -> Check:
    working = {name.removeprefix("agent.") for name, one in health.items() if one["available"]}
    if command and not shutil.which(at_home(command)[0]):
        fix = f"Install {command[0]}, or correct response.lock_command in the profile."
        return Check("lock", False, f"the profile's {command[0]} is not installed", fix)
    ways = [command[0]] if command else []
    ways += ["the desktop's own lock screen"] if "screensaver" in working else []
    ways += [locker[0] for locker in installed_lockers()]
    if not ways:
        # Whether anything heeds logind's Lock can only be found by trying.
        return Check("lock", False, "no locker is known; to try: guardctl doctor --lock", _locker())
    return Check("lock", True, f"{ways[0]} is there; to prove it: guardctl doctor --lock")


async def _real_lock(home: Home, status: Status | None) -> Check:
    if status is not None:
        has_locked = request(home, Lock(), patience=None)
    else:
        async with Standalone.of(home, stored_profile(home)) as desktop:
            has_locked = await desktop.lock()
    if has_locked:
        return Check("lock", True, "the screen was seen to lock")
    return Check(
        "lock", False, f"every way was tried, and no lock was seen. {IF_UNSEEN}", _locker()
    )


def _locker() -> str:
    if not session.has_display():
        return IN_THE_DESKTOP
    known = "swaylock" if session.is_wayland() else "i3lock"
    return f"Install {known}, or name your locker in the profile's response.lock_command."
