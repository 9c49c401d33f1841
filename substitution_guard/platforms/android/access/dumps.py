"""What `dumpsys`, `logcat`, `getprop` and `adb devices` print, and the commands that ask. Pure.

Every dump is cut down on the phone's side: some hold the hint text of the field being typed in.
"""

import re
from enum import Enum, auto


def _dump(service: str, wanted: str) -> str:
    return f"dumpsys {service} 2>&1 | grep -oE '{wanted}|Permission Denial'"


LOCK = _dump("trust", r"\(current\).*deviceLocked=[01]")
WAKEFULNESS = _dump("power", r"(mWakefulness|getWakefulnessLocked\(\))=[A-Za-z]+")
FOREGROUND = _dump("activity activities", r"ResumedActivity[=:] ?ActivityRecord[^/]*/")
# Apps may not ask the window service, so these two need the third level.
KEYGUARD = _dump("window policy", r" (showing|secure)=[a-z]+")
# The field being typed in. The dump lists earlier fields too, but without the last word.
_FIELD = r"inputType=0x([0-9a-f]+) imeOptions=0x[0-9a-f]+ private"
_ROTATION = r"mCurrentRotation=ROTATION_([0-9]{1,3})"
KEYBOARD = "; ".join(
    [
        _dump("input_method", rf"mInputShown=[a-z]+|{_FIELD}"),
        _dump("window displays", rf"type=(ime|ITYPE_IME) .* visible=[a-z]+|{_ROTATION}"),
    ]
)
SURFACE = f"{LOCK}; {KEYGUARD}; {KEYBOARD}"
EVENTS = (
    "logcat -b events -T 1 -s"
    " wm_set_resumed_activity am_set_resumed_activity screen_toggled wm_set_keyguard_shown"
)
# Any app may ask this, but not every phone answers.
SCREEN_STATE = ("getprop", "debug.tracing.screen_state")

# A field's class and variation: a password, one on a web page, and a PIN. Not a "visible
# password", which is also how terminals ask for single keys.
_KIND_OF_FIELD, _HIDDEN_FIELDS = 0xFFF, {0x81, 0xE1, 0x12}

_PACKAGE = r"([A-Za-z][\w.]{0,254})/"


class Surface(Enum):
    """What a finger on the screen is touching."""

    APP = auto()
    KEYBOARD = auto()
    # The lock screen or a password's keyboard, or it is not known.
    SECRET = auto()


def is_refusal(text: str) -> bool:
    return "Permission Denial" in text


def is_locked(text: str) -> bool | None:
    """Whether the present user's credential is needed. A swipe-only lock needs none."""
    found = re.search(r"\(current\).*deviceLocked=([01])", text)
    return None if found is None else found[1] == "1"


def is_awake(text: str) -> bool | None:
    found = re.search(r"(?:mWakefulness|getWakefulnessLocked\(\))=(\w+)", text)
    return None if found is None else found[1] == "Awake"


def is_lit(text: str) -> bool | None:
    """Read SCREEN_STATE: off, on, or one of the two ways of dozing."""
    return {"1": False, "2": True, "3": False, "4": False}.get(text.strip())


def has_secure_lock(text: str) -> bool | None:
    found = re.search(r"\bsecure=(true|false)", text)
    return None if found is None else found[1] == "true"


def foreground(text: str) -> str | None:
    record = r"ResumedActivity[=:] ?ActivityRecord\{\w+ u\d+ " + _PACKAGE
    # In split screen several are resumed, and the one with no prefix or with "top" has the focus.
    found = re.search(r"(?<!m)" + record, text) or re.search(record, text)
    return None if found is None else found[1]


def surface(text: str) -> Surface:
    """Read SURFACE. Whatever is not stated may be a secret."""
    if is_locked(text) is not False or set(re.findall(r"\bshowing=(\w+)", text)) != {"false"}:
        return Surface.SECRET
    # The two can disagree, and a floating keyboard has no inset.
    if re.search(r"mInputShown=true|type=(ime|ITYPE_IME) .* visible=true", text):
        fields = {int(kind, 16) & _KIND_OF_FIELD for kind in re.findall(_FIELD, text)}
        return Surface.SECRET if fields & _HIDDEN_FIELDS else Surface.KEYBOARD
    return Surface.APP if "mInputShown=false" in text else Surface.SECRET


def quarter_turns(text: str) -> int:
    """Read from SURFACE how far the phone is turned to the left."""
    found = re.search(_ROTATION, text)
    return 0 if found is None else int(found[1]) // 90 % 4


def resumed_app(line: str) -> str | None:
    found = re.search(r" [aw]m_set_resumed_activity: \[\d+," + _PACKAGE, line)
    return None if found is None else found[1]


def concerns_lock(line: str) -> bool:
    """The values are left unread: they vary by release, and do not say if a lock is secure."""
    return re.search(r" (screen_toggled|wm_set_keyguard_shown): ", line) is not None


def own_adb_serial(text: str) -> str | None:
    """Return the connection to this phone. adb may also be connected to other devices."""
    found = re.search(r"^((?:127\.0\.0\.1:|localhost:|emulator-)\d+)\s+device\b", text, re.M)
    return None if found is None else found[1]
