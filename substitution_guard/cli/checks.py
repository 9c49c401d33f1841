"""What `guardctl doctor` finds: first what every platform has, and then its own."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout

from ..errors import GuardError
from ..platforms.host.checks import Check, Status, daemon_status
from ..profile.files import load_profile, own_profile
from ..storage.paths import Home, is_termux
from ..storage.pin_gate import PinGate
from ..storage.store import Store

NO_PIN = "none is set, so no alarm can be answered with it, and anybody can weaken the guard"


def examine(home: Home, tries_lock: bool = False, tries_prompt: bool = False) -> list[Check]:
    with redirect_stdout(sys.stderr):  # python-xlib prints its warnings.
        return _examine(home, tries_lock, tries_prompt)


def _examine(home: Home, tries_lock: bool, tries_prompt: bool) -> list[Check]:
    found = [_profile(home)]
    try:
        status = daemon_status(home)
    except (GuardError, OSError) as error:
        status = None
        found.append(Check("guard", False, str(error), "guardctl restart"))
    found += _stored(home, status)
    # Each imports libraries that the other's machines lack.
    if is_termux():
        from ..platforms.android.setup.checks import checks, try_lock

        has_command = has_lock_command(home)
        found += checks(home, status, has_command)
        return [*found, try_lock(home, has_command)] if tries_lock else found
    from ..platforms.linux.setup.desktop_checks import desktop_checks
    from ..platforms.linux.setup.service_checks import service_checks

    found += service_checks(home, status)
    return found + desktop_checks(home, status, tries_lock, tries_prompt)


def has_lock_command(home: Home) -> bool:
    try:
        return bool(load_profile(own_profile(home.profile)).response.lock_command)
    except GuardError:
        return False


def _profile(home: Home) -> Check:
    try:
        load_profile(source := own_profile(home.profile))
    except GuardError as error:
        return Check("profile", False, str(error), "Correct that line, or delete the file.")
    return Check("profile", True, f"{source} is valid")


def _stored(home: Home, status: Status | None) -> Iterator[Check]:
    if status is not None:
        has_pin = status["pin_set"]
        yield from (Check("notice", False, one, needed=False) for one in status["notices"])
    elif home.system_owner:
        return  # Only the service can read its store.
    elif (gate := PinGate(Store(home.store))).fault:
        fix = f"Make {home.state} readable, or move it away to start afresh."
        yield Check("store", False, gate.fault, fix)
        return
    else:
        has_pin = gate.is_set
    if has_pin:
        yield Check("pin", True, "one is set", needed=False)
    else:
        fix = f"{'sudo ' if home.system_owner else ''}guardctl pin set"
        yield Check("pin", False, NO_PIN, fix, needed=False)
