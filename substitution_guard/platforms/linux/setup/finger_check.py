"""Whether a finger can answer a challenge, and whether anybody could enrol their own."""

from contextlib import suppress

from dbus_fast import BusType, Variant

from ....control.client import request
from ....control.protocol import DescribeReader
from ....errors import GuardError
from ....profile.models import ResponseSettings
from ....storage.paths import Home
from ....storage.pin_gate import PinGate
from ....storage.store import Store
from ...host.checks import Check, Status
from ..connections.bus import BusError, connected
from ..lifecycle.units import setup_system_advice
from ..locking.fingerprint import CALLER, describe_reader

_POLKIT = "org.freedesktop.PolicyKit1"
_ENROL = "net.reactivated.fprint.device.enroll"
_OR_OFF = "Or set response.fingerprint to false."


async def finger_check(home: Home, status: Status | None, settings: ResponseSettings) -> Check:
    if not settings.fingerprint:
        return _finding("no finger can answer: the profile turns it off")
    try:
        if home.system_owner:
            reader = request(home, DescribeReader())
        else:
            reader = await describe_reader(CALLER)
    except (BusError, GuardError, OSError) as why:
        is_refused = home.system_owner and "Not Authorized" in str(why)
        fix = setup_system_advice() if is_refused else f"Enrol one with fprintd-enroll. {_OR_OFF}"
        return _finding(f"no finger can answer: {why}", fix)
    if reader is None:
        return _finding("no finger can answer: there is no reader, or no fprintd")
    if not (status["pin_set"] if status else PinGate(Store(home.store)).is_set):
        fix = f"{'sudo ' if home.system_owner else ''}guardctl pin set"
        return _finding("no finger can answer until a PIN is set", fix)
    if await _enrols_without_password():
        fix = f"Have polkit ask for a password for {_ENROL}. {_OR_OFF}"
        return _finding("whoever is at this desktop could now enrol their own finger", fix)
    return _finding(f"a finger can answer: {reader}")


def _finding(detail: str, fix: str | None = None) -> Check:
    return Check("fingerprint", fix is None, detail, fix, needed=False)


async def _enrols_without_password() -> bool:
    with suppress(BusError):
        async with connected(BusType.SYSTEM) as bus:
            subject = ["system-bus-name", {"name": Variant("s", bus.connection.unique_name)}]
            path = "/org/freedesktop/PolicyKit1/Authority"
            method, signature = f"{_POLKIT}.Authority.CheckAuthorization", "(sa{sv})sa{ss}us"
            question: tuple[object, ...] = (subject, _ENROL, {}, 0, "")
            ((is_allowed, *_),) = await bus.call(_POLKIT, path, method, signature, *question)
            return bool(is_allowed)
    return False
