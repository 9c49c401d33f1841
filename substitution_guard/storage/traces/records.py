"""One JSON object of a trace, checked and turned into an event.

Messages name the field and never quote its value, which may be something typed.
pydantic is not used: shell hooks start `feed` for every command, and it would double that cost.
"""

import time
from collections.abc import Callable
from typing import Any

from ...errors import BadInput
from ...events import (
    App,
    Button,
    Cell,
    Command,
    Companion,
    Event,
    Key,
    Location,
    Motion,
    Move,
    Scroll,
    Tap,
    Touch,
    Wifi,
)

Record = dict[str, Any]

LATEST_TIME = 1e11  # Year 5138. Anything later is milliseconds given for seconds.
HIGHEST_CODE = 0x2FF  # KEY_MAX
LONGEST_NAME = 1024
MOST_IDS = 4096
LONGEST_MOVE = 10**6
WIDEST_ZONE = 86_400
LONGEST_TOUCH_STEP = 10_000  # Ten times the screen's shorter side.
HARDEST_ACCELERATION = 1000  # 100 g. Phones' sensors stop at 32 g or less.


def to_event(record: object) -> Event | None:
    """Return the record's event, or None if its kind is not one that this version knows."""
    if type(record) is not dict:
        raise BadInput("expected a JSON object")
    kind = record.get("kind")
    if type(kind) is not str:
        raise _wrong(record, "kind", "a string")
    build = _BUILDERS.get(kind)
    if build is None:
        return None
    t = record.get("t")
    if (type(t) is not float and type(t) is not int) or not 0.0 <= t <= LATEST_TIME:
        raise _wrong(record, "t", "a time in Unix seconds")
    return build(record, t)


def _wrong(record: Record, field: str, expected: str) -> BadInput:
    if field not in record:
        return BadInput(f'"{field}" is missing: expected {expected}')
    return BadInput(f'"{field}" must be {expected}')


def _number(record: Record, field: str, low: float, high: float) -> float:
    value = record.get(field)
    if (type(value) is int or type(value) is float) and low <= value <= high:
        return value
    raise _wrong(record, field, f"a number from {low:,} to {high:,}")


def _code(record: Record) -> int:
    code = record.get("code")
    if type(code) is int and 0 <= code <= HIGHEST_CODE:
        return code
    # Tools that went through a table write 30 as 30.0.
    if type(code) is float and 0 <= code <= HIGHEST_CODE and not code % 1:
        return int(code)
    raise _wrong(record, "code", f"a whole number from 0 to {HIGHEST_CODE}")


def _flag(record: Record, field: str) -> bool:
    flag = record.get(field)
    if type(flag) is bool:
        return flag
    raise _wrong(record, field, "true or false")


def _is_name(value: object) -> bool:
    # JSON can spell a lone surrogate, which cannot be encoded, hashed or stored.
    return (
        type(value) is str
        and len(value) <= LONGEST_NAME
        and (value.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in value))
    )


def _name(record: Record, field: str) -> str:
    if _is_name(record.get(field)):
        return str(record[field])
    raise _wrong(record, field, f"Unicode text of at most {LONGEST_NAME:,} characters")


def _device(record: Record) -> str:
    if (device := record.get("device")) is None or device == "":
        return ""
    # A C buffer's padding. NumPy drops it from a stored name, so two models would get the same.
    return _name(record, "device").rstrip("\0")


def _ids(record: Record) -> tuple[str, ...]:
    ids = record.get("ids")
    if type(ids) is list and len(ids) <= MOST_IDS and all(map(_is_name, ids)):
        return tuple(ids)
    raise _wrong(record, "ids", f"a list of at most {MOST_IDS:,} strings")


def _zone(record: Record, t: float) -> int:
    if record.get("tz") is None:
        return time.localtime(t).tm_gmtoff
    return int(_number(record, "tz", -WIDEST_ZONE, WIDEST_ZONE))


def _step(record: Record, field: str, longest: int = LONGEST_MOVE) -> float:
    return _number(record, field, -longest, longest)


def _touch(record: Record, t: float) -> Touch:
    phase = record.get("phase")
    if phase == "move":
        dx, dy = (_step(record, axis, LONGEST_TOUCH_STEP) for axis in ("dx", "dy"))
        return Touch(t, phase, dx, dy, _device(record))
    if phase in ("down", "up"):
        return Touch(t, phase, device=_device(record))
    raise _wrong(record, "phase", '"down", "move" or "up"')


def _motion(record: Record, t: float) -> Motion:
    x, y, z = (_number(record, axis, -HARDEST_ACCELERATION, HARDEST_ACCELERATION) for axis in "xyz")
    return Motion(t, x, y, z)


_BUILDERS: dict[str, Callable[[Record, float], Event]] = {
    "key": lambda r, t: Key(t, _code(r), _flag(r, "down"), _device(r)),
    "tap": lambda r, t: Tap(t, _device(r)),
    "move": lambda r, t: Move(t, _step(r, "dx"), _step(r, "dy"), _device(r)),
    "button": lambda r, t: Button(t, _code(r), _flag(r, "down"), _device(r)),
    "scroll": lambda r, t: Scroll(t, _step(r, "dy"), _device(r)),
    "touch": _touch,
    "motion": _motion,
    "app": lambda r, t: App(t, _name(r, "id"), _zone(r, t)),
    "command": lambda r, t: Command(t, _name(r, "name"), _zone(r, t)),
    "location": lambda r, t: Location(
        t,
        _number(r, "lat", -90, 90),
        _number(r, "lon", -180, 180),
        _number(r, "accuracy", 0, 10**8),
        _zone(r, t),
    ),
    "wifi": lambda r, t: Wifi(t, _ids(r), _zone(r, t)),
    "cell": lambda r, t: Cell(t, _ids(r), _zone(r, t)),
    "companion": lambda r, t: Companion(t, _name(r, "id"), _flag(r, "near")),
}
KINDS = tuple(_BUILDERS)
