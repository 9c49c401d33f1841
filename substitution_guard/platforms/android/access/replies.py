"""What the Termux:API commands print. Pure, and no error quotes a reply's data."""

import json
import math
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from ....errors import Unavailable

LOW_BATTERY = 20
# A cached fix or scan that is older says where the phone was, not where it is.
FRESH_FOR = 900.0

_ADDRESS = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")
_NO_ADDRESS = {"02:00:00:00:00:00", "00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff"}
# For each radio, the field of the area and that of the cell.
_CELL_FIELDS = {
    "gsm": ("lac", "cid"),
    "wcdma": ("lac", "cid"),
    "lte": ("tac", "ci"),
    "nr": ("tac", "nci"),
    "cdma": ("network", "basestation"),
}
# Android's ways of saying that it does not know a cell's number.
_NO_NUMBER = {0, 2**16 - 1, 2**28 - 1, 2**31 - 1, 2**63 - 1}


class Refused(Unavailable):
    """Asking again will not help until the owner changes something."""


class NothingNow(Unavailable):
    """The command works, and has nothing to tell at present."""


class Finger(Enum):
    MATCHED = auto()
    NOT_MATCHED = auto()
    NO_READER = auto()


@dataclass(frozen=True, repr=False)
class Fix:
    lat: float
    lon: float
    accuracy: float


def decode(text: str) -> Any:
    """Return a command's JSON, or raise the failure that it reported while exiting with 0."""
    if "not yet available on Google Play" in text:
        raise Refused("the Google Play build of Termux lacks this part of Termux:API")
    # The linker may have printed a warning first.
    start = re.search(r"^\s*(?=[\[{])", text, re.MULTILINE)
    if start is None:
        raise Unavailable("Termux:API gave " + ("no JSON" if text.strip() else "an empty answer"))
    try:
        value, _ = json.JSONDecoder().raw_decode(text, start.end())
    except (ValueError, RecursionError):
        raise Unavailable("Termux:API's answer was cut off") from None
    if isinstance(value, dict) and "API_ERROR" in value:
        raise NothingNow(f"Termux:API says: {str(value['API_ERROR'])[:80]}")
    if isinstance(value, dict) and "error" in value:
        wanted = re.findall(r"android\.permission\.(\w+)", str(value["error"]))
        lacks = f"lacks the permission {', '.join(wanted)}" if wanted else "reported an error"
        raise Refused(f"Termux:API {lacks}")
    return value


def battery_is_low(reply: Any) -> bool:
    percentage = _number(reply, "percentage")
    return percentage <= LOW_BATTERY and reply.get("plugged", "UNPLUGGED") == "UNPLUGGED"


def fix(reply: Any) -> Fix:
    lat, lon, accuracy = (_number(reply, name) for name in ("latitude", "longitude", "accuracy"))
    # A missing accuracy is printed as 0, and so is a missing position.
    if not (abs(lat) <= 90 and abs(lon) <= 180 and accuracy > 0) or lat == lon == 0:
        raise NothingNow("the fix holds no position")
    if _number(reply, "elapsedMs") > 1000 * FRESH_FOR:
        raise NothingNow("the latest fix is old")
    return Fix(lat, lon, accuracy)


def scanned_points(reply: Any, since_boot: float) -> tuple[str, ...]:
    """Return the access points that were seen lately, strongest first."""
    fresh = [
        entry
        for entry in _entries(reply)
        if not since_boot - _number(entry, "timestamp") / 1e6 > FRESH_FOR
    ]
    fresh.sort(key=lambda entry: -_number(entry, "rssi", -math.inf))
    if points := tuple(filter(None, map(_address, fresh))):
        return points
    raise NothingNow("no access point has been seen lately")


def connected_point(reply: Any) -> tuple[str, ...]:
    if not isinstance(reply, dict) or reply.get("supplicant_state", "COMPLETED") != "COMPLETED":
        raise NothingNow("no access point is in view")
    if (address := _address(reply)) is None:
        raise NothingNow("Android hides the access point: location is off or not allowed")
    return (address,)


def cells(reply: Any) -> tuple[str, ...]:
    """Return the cells that have a full identity: the serving ones, then by strength."""

    def order(entry: dict[str, Any]) -> tuple[bool, float]:
        dbm = _number(entry, "dbm")
        return not entry.get("registered"), -dbm if dbm < 0 else math.inf

    if names := tuple(filter(None, map(_cell_name, sorted(_entries(reply), key=order)))):
        return names
    raise NothingNow("no cell is known: no signal, or location is off or not allowed")


def finger(reply: Any) -> Finger:
    if not isinstance(reply, dict):
        return Finger.NO_READER
    # `errors` may be an earlier call's, so it never overrules the result.
    if reply.get("auth_result") == "AUTH_RESULT_SUCCESS":
        return Finger.MATCHED
    return Finger.NO_READER if "ERROR_NO_" in str(reply.get("errors")) else Finger.NOT_MATCHED


def dialog_entry(reply: Any) -> str | None:
    """Return the text if OK was pressed."""
    pressed_ok = isinstance(reply, dict) and reply.get("code") == -1
    return reply["text"] if pressed_ok and isinstance(reply.get("text"), str) else None


def _entries(reply: Any) -> list[dict[str, Any]]:
    return [one for one in reply if isinstance(one, dict)] if isinstance(reply, list) else []


def _number(reply: Any, name: str, missing: float = math.nan) -> float:
    """A missing number is NaN, of which no comparison is true."""
    value: Any = reply.get(name) if isinstance(reply, dict) else None
    return value if type(value) in (int, float) and abs(value) < 2**64 else missing


def _address(entry: dict[str, Any]) -> str | None:
    address = str(entry.get("bssid")).lower()
    return address if _ADDRESS.fullmatch(address) and address not in _NO_ADDRESS else None


def _cell_name(entry: dict[str, Any]) -> str | None:
    radio = str(entry.get("type"))
    if radio not in _CELL_FIELDS:
        return None
    area, cell = (_number(entry, name, -1) for name in _CELL_FIELDS[radio])
    if cell < 0 or cell in _NO_NUMBER:
        return None
    # The operator is left out: the same cell comes with and without it.
    return f"{radio} {area} {cell}"
