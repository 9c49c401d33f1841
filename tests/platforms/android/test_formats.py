"""What Android's programs and a terminal print, and what the guard makes of it."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from substitution_guard.errors import Unavailable
from substitution_guard.events import Button, Tap, Touch
from substitution_guard.groups.pointer.sampler import FEATURES, StrokeSampler
from substitution_guard.platforms.android.access import dumps, replies
from substitution_guard.platforms.android.access.dumps import Surface
from substitution_guard.platforms.android.access.replies import Finger, NothingNow
from substitution_guard.platforms.android.collectors import touches
from substitution_guard.platforms.android.shell.keys import Keystrokes, PinEntry

from ...rigs import phone
from ...rigs.phone import CELL, FIX, frame, swipe, tap

SILENT, SCREEN = touches.find_touchscreens(phone.INPUT_DEVICES)
OPEN = 'User "Owner" (id=0) (current): trusted=0, deviceLocked=0\n showing=false\n'


def test_json_is_found_after_a_warning_from_the_linker():
    assert replies.decode(f"WARNING: linker: [x]\n{json.dumps(FIX, indent=2)}\n") == FIX


@pytest.mark.parametrize(
    "change",
    [
        {"latitude": 0, "longitude": 0.0},
        {"accuracy": 0},
        {"latitude": 91},
        {"longitude": "20"},
        {"latitude": float("nan")},
        {"elapsedMs": 3_600_000},
    ],
)
def test_a_placeholder_or_an_old_fix_is_no_place(change):
    assert replies.fix(FIX) == replies.Fix(10.5, 20.25, 9.8)
    with pytest.raises(NothingNow):
        replies.fix(FIX | change)


def test_a_scan_is_sorted_and_loses_what_is_old_or_a_placeholder():
    scan = [
        {"bssid": "aa:bb:cc:00:00:01", "rssi": -70, "timestamp": 8_149_016_362},
        {"bssid": "AA:BB:CC:00:00:02", "rssi": -38, "timestamp": 8_149_016_362},
        {"bssid": "aa:bb:cc:00:00:03", "rssi": -20, "timestamp": 1_000_000},
        {"bssid": "02:00:00:00:00:00", "rssi": -10, "timestamp": 8_149_016_362},
    ]
    assert replies.scanned_points(scan, 8200) == ("aa:bb:cc:00:00:02", "aa:bb:cc:00:00:01")


@pytest.mark.parametrize(
    "reply",
    [
        phone.HIDDEN_WIFI,
        {"bssid": None, "rssi": -127, "ip": "0.0.0.0"},
        {"bssid": "aa:bb:cc:00:00:01", "supplicant_state": "SCANNING"},
    ],
)
def test_a_hidden_or_absent_connection_is_no_place(reply):
    with pytest.raises(NothingNow):
        replies.connected_point(reply)


def test_cells_of_every_radio_are_named_and_those_without_an_identity_are_not():
    seen = [
        {},
        {"type": "lte", "registered": False, "dbm": -107, "pci": 100},
        {"type": "lte", "registered": False, "ci": 2147483647, "tac": 1},
        {"type": "nr", "dbm": 2147483647, "nci": 2**35, "tac": 5, "mcc": "001", "mnc": None},
        {"type": "gsm", "dbm": -80, "cid": 7, "lac": 8},
        {"type": "wcdma", "dbm": -24, "cid": 9, "lac": 8},
        {"type": "cdma", "dbm": -99, "basestation": 3, "network": 4},
        CELL,
    ]
    named = ("lte 12 1234567", "wcdma 8 9", "gsm 8 7", "cdma 4 3", f"nr 5 {2**35}")
    assert replies.cells(seen) == named
    with pytest.raises(NothingNow):
        replies.cells(seen[:3])


def test_only_the_result_passes_a_fingerprint_and_only_ok_gives_an_entry():
    answers = (phone.MATCHED, phone.NOT_MATCHED, phone.NO_READER, {})
    fingers = [Finger.MATCHED, Finger.NOT_MATCHED, Finger.NO_READER, Finger.NOT_MATCHED]
    assert list(map(replies.finger, answers)) == fingers
    assert replies.dialog_entry({"code": -1, "text": "1234", "index": 2}) == "1234"
    assert replies.dialog_entry({"code": -2, "text": "1234"}) is None


FIELDS = some.sampled_from([*FIX, *CELL, "bssid", "rssi", "timestamp", "percentage", "code"])
VALUES = some.none() | some.integers() | some.floats() | some.sampled_from(["lte", [], {}, 9**400])
OBJECTS = some.dictionaries(FIELDS, VALUES)


@settings(deadline=None, database=None)
@given(OBJECTS | some.lists(OBJECTS | VALUES, max_size=3))
def test_a_reply_of_any_shape_is_read_or_refused(reply):
    assert replies.finger(reply) is not Finger.MATCHED
    assert replies.dialog_entry(reply) is None
    for read in (replies.fix, replies.cells, replies.connected_point, replies.battery_is_low):
        with suppress(Unavailable):
            read(reply)
    with pytest.raises(NothingNow):
        replies.scanned_points(reply, 1e4)


@pytest.mark.parametrize(
    "dump",
    [
        "topResumedActivity=ActivityRecord{340e8b5 u0 com.example.app/.MainActivity} t293}",
        "topResumedActivity=ActivityRecord{24127918 u10 com.example.app/.MainActivity t7}",
        "mResumedActivity: ActivityRecord{abc u0 com.example.app/.Main t1}",
        "mResumedActivity: ActivityRecord{a u0 other/.A t1}\n"
        " ResumedActivity:ActivityRecord{b u0 com.example.app/.B t2}",
    ],
)
def test_the_foreground_app_on_each_release(dump):
    assert dumps.foreground(dump) == "com.example.app"


def test_the_event_log_on_each_release():
    head = "06-27 11:24:32.822  1144  1941 I "
    for prefix in ("am", "wm"):
        line = f"{head}{prefix}_set_resumed_activity: [0,com.android.settings/.Main,a - b]"
        assert dumps.resumed_app(line) == "com.android.settings"
        assert not dumps.concerns_lock(line)
    assert dumps.resumed_app(f"{head}wm_on_resume_called: [7,com.example.Main,RESUME]") is None
    assert dumps.concerns_lock(f"{head}screen_toggled: 2")
    for fields in ("1,0,0", "0,1,0,0", "0,1,0,0,0"):
        assert dumps.concerns_lock(f"{head}wm_set_keyguard_shown: [{fields},setKeyguardShown]")
    assert dumps.is_awake("getWakefulnessLocked()=Awake")
    assert dumps.is_awake("mWakefulness=Dozing") is False


@pytest.mark.parametrize(
    ("dump", "surface"),
    [
        (OPEN + "mInputShown=false", Surface.APP),
        (OPEN + "mShowForced=false mInputShown=true", Surface.KEYBOARD),
        (OPEN + "mInputShown=false\ntype=ime frame=[0,3][9,9] visible=true", Surface.KEYBOARD),
        (OPEN + "type=ITYPE_IME frame=[0,3][9,9] visible=true", Surface.KEYBOARD),
        (OPEN + "mInputShown=true inputType=0x12 imeOptions=0x6 private", Surface.SECRET),
        (OPEN + "mInputShown=true inputType=0x80091 imeOptions=0x6 private", Surface.KEYBOARD),
        (OPEN + "mInputShown=false inputType=0xe1 imeOptions=0x6 private", Surface.APP),
        (OPEN + "Permission Denial", Surface.SECRET),
        (OPEN.replace("Locked=0", "Locked=1") + "mInputShown=true", Surface.SECRET),
        (OPEN.replace("=false", "=true") + "mInputShown=false", Surface.SECRET),
        ("mInputShown=false", Surface.SECRET),
    ],
)
def test_a_surface_is_an_app_only_when_everything_says_so(dump, surface):
    assert dumps.surface(dump) is surface


@pytest.mark.parametrize(
    ("degrees", "along_the_panel"), [(0, (0, -9)), (90, (9, 0)), (180, (0, 9)), (270, (-9, 0))]
)
def test_a_swipe_up_is_up_however_the_phone_is_held(degrees, along_the_panel):
    turns = dumps.quarter_turns(f"mCurrentRotation=ROTATION_{degrees}")
    assert touches.upright(Touch(0, "move", *along_the_panel), turns) == Touch(0, "move", 0, -9)


def test_adb_is_used_only_for_this_phone():
    others = "List of devices attached\n192.0.2.9:5555\tdevice\n127.0.0.1:1\tunauthorized\n"
    assert dumps.own_adb_serial(others) is None
    assert dumps.own_adb_serial(others + "localhost:5555\tdevice") == "localhost:5555"


def contacts(lines, screen=SCREEN):
    fingers = touches.Fingers(screen)
    for line in lines:
        fingers.push(line)
    return fingers.take_lifted()


def strokes(lines):
    return [event for one in contacts(lines) for event in touches.as_pointing(one, 0)]


def test_a_touchscreen_is_any_direct_device_with_slots():
    assert (SILENT.node, SCREEN.node) == ("/dev/input/event7", "/dev/input/event2")
    assert touches.find_touchscreens(phone.INPUT_DEVICES.replace("ABS_MT_SLOT", "ABS_X")) == []


@pytest.mark.parametrize(
    ("width", "height", "whole"),
    [(800, 1720, (25, -750)), (2000, 1250, (16, -480)), (4000, 4000, (5, -322.5))],
    ids=["a phone", "a tablet", "not pixels"],
)
def test_a_swipe_is_in_thousandths_of_the_shorter_side(width, height, whole):
    listing = phone.INPUT_DEVICES.replace("max 800", f"max {width}").replace("1720", str(height))
    (contact,) = contacts(swipe(1), touches.find_touchscreens(listing)[1])
    events = touches.as_touch(contact, 100)
    assert [event.phase for event in events] == ["down", *["move"] * 20, "up"]
    assert (events[0].t, events[-1].t) == pytest.approx((101, 101.21))
    assert (sum(one.dx for one in events), sum(one.dy for one in events)) == pytest.approx(whole)


def test_a_finger_that_two_devices_report_counts_once():
    both = contacts(swipe(1) + tap(2) + tap(2.02)) + contacts(swipe(1.002) + tap(3), SILENT)
    assert [one.end for one in touches.each_once(both)] == [1.21, 2, 2.02, 3]


def test_lines_with_a_device_or_noise_between_them_make_a_contact():
    lines = [
        "add device 1: /dev/input/event2",
        "[    5686.031040] /dev/input/event2: EV_ABS       ABS_MT_TRACKING_ID   0000000a",
        "[    5686.031063] /dev/input/event2: EV_KEY       BTN_TOUCH            DOWN",
        "[    5686.031065] /dev/input/event2: EV_SYN       SYN_REPORT           00000000",
        "[    5686.096074] /dev/input/event5: EV_REL       REL_HWHEEL           0000069f",
        "[    5686.131040] /dev/input/event2: EV_ABS       ABS_MT_TRACKING_ID   ffffffff",
        "[    5686.131065] /dev/input/event2: EV_SYN       SYN_REPORT           00000000",
    ]
    assert [(one.start, one.end) for one in contacts(lines)] == [(5686.031065, 5686.131065)]


def test_taps_far_apart_give_the_same_events_as_taps_together():
    events = strokes(tap(1, 10, 10) + tap(2, 700, 900))
    assert events == strokes(tap(1) + tap(2))
    assert [type(event) for event in events] == [Button] * 4
    here, there = contacts(tap(1, 10, 10)) + contacts(tap(1, 700, 900))
    assert touches.as_touch(here, 0) == touches.as_touch(there, 0)


def test_each_swipe_is_one_stroke_of_its_own_length():
    sampler = StrokeSampler()
    found = list(filter(None, map(sampler.push, strokes(swipe(1) + swipe(1.3) + tap(2)))))
    distances = [stroke.vector[FEATURES.index("distance")] for stroke in found]
    assert distances == pytest.approx([5.65, 5.65, float("nan")], abs=0.01, nan_ok=True)


def test_two_thumbs_at_once_type_but_make_no_stroke():
    lines = [
        *frame(1.0, TRACKING_ID=1, POSITION_X=100, POSITION_Y=1500),
        *frame(1.05, SLOT=1, POSITION_X=633, POSITION_Y=1147, TRACKING_ID=0xE0),
        *frame(1.08, SLOT=0, TRACKING_ID=-1),
        *frame(1.1, SLOT=1, POSITION_X=640),
        *frame(1.15, TRACKING_ID=-1),
    ]
    keys = [touches.as_keystroke(one, 100) for one in contacts(lines + swipe(2))]
    assert keys == [[Tap(101.08, "touchscreen")], [Tap(101.15, "touchscreen")], []]
    assert strokes(lines) == []
    assert not any(touches.as_touch(one, 0) for one in contacts(lines))


def test_a_contact_with_lost_events_or_no_end_is_dropped():
    lines = swipe(1)
    lines.insert(9, "[       1.020000] EV_SYN       SYN_DROPPED          00000000")
    assert contacts(lines) == []
    assert contacts(tap(1)[:4] + frame(9, POSITION_X=1) + frame(9.1, TRACKING_ID=-1)) == []


@pytest.mark.parametrize(
    ("reads", "counted"),
    [
        (["a", "é", "\r", "\x7f", "\x1b", "\x1b[A", "\x1bOP", "\x1b[3~", "\x1bb"], 9),
        (["hello ", "\x7f\x7f", "\x1b[12;1R", "\x1b[?62c", "\x1b[<0;1;1M", "\x1b[I"], 0),
        (["\x1b[200~", "a", "b", "\x1b[20", "1~", "c"], 1),
        (["\x1b[200~a\x1b[201~", "c"], 1),
    ],
)
def test_keys_are_told_from_pastes_and_from_the_terminals_replies(reads, counted):
    keys = Keystrokes()
    assert sum(keys.is_key(read.encode(), t, False) for t, read in enumerate(reads)) == counted


def test_auto_repeat_is_not_typing_but_a_double_letter_is():
    keys = Keystrokes()
    heard = [keys.is_key(b"l", t, False) for t in (0, 0.15, 0.2, 0.25)]
    assert heard == [True, True, False, False]


def test_the_pin_prompt_swallows_the_sentence_and_can_be_edited():
    entry = PinEntry(last_key_at=10.0)
    assert [entry.push(b"x\r", t) for t in (10.5, 11.2, 12.0)] == [None] * 3
    assert entry.push("99\x1547é\x7f\x1b[D1".encode(), 13.1) is None
    assert entry.push(b"1\r", 13.2) == "4711"
