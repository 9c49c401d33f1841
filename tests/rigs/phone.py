"""A stand-in phone: Termux's and Android's programs, printing what the real ones are known to."""

import json
import os
import random
import shlex
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

STAND_INS = Path(__file__).with_name("android")
API_COMMANDS = """battery-status location wifi-scaninfo wifi-connectioninfo telephony-cellinfo
fingerprint dialog notification notification-remove sensor wake-lock""".split()  # noqa: SIM905
DESKTOP_ONLY = ("dbus_fast", "Xlib", "evdev")
LOCK_ACTION = "cmd accessibility call-system-action 8"

BATTERY = {"health": "GOOD", "percentage": 89, "plugged": "UNPLUGGED", "status": "DISCHARGING"}
FIX = {"latitude": 10.5, "longitude": 20.25, "accuracy": 9.8, "elapsedMs": 40, "provider": "gps"}
CELL = {"type": "lte", "registered": True, "dbm": -90, "ci": 1234567, "tac": 12, "mcc": 1, "mnc": 1}
DENIED = {
    "error": "Please grant the following permission to use this command: "
    "android.permission.ACCESS_FINE_LOCATION"
}
HIDDEN_WIFI = {"bssid": "02:00:00:00:00:00", "ssid": "<unknown ssid>", "rssi": -42}
MATCHED = {"errors": ["ERROR_TIMEOUT"], "failed_attempts": 2, "auth_result": "AUTH_RESULT_SUCCESS"}
NOT_MATCHED = {"errors": [], "failed_attempts": 0, "auth_result": "AUTH_RESULT_FAILURE"}
NO_READER = {"errors": ["ERROR_NO_HARDWARE"], "auth_result": "AUTH_RESULT_UNKNOWN"}
CANCELLED = {"code": -2, "text": ""}

INPUT_DEVICES = """\
add device 1: /dev/input/event5
  name:     "a touchpad"
  events:
    ABS (0003): ABS_MT_SLOT           : value 0, min 0, max 4, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_X     : value 0, min 0, max 500, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 300, fuzz 0, flat 0, resolution 0
  input props:
    INPUT_PROP_POINTER
could not get driver version for /dev/input/mice, Not a typewriter
add device 3: /dev/input/event7
  name:     "a touchscreen that never speaks"
  events:
    ABS (0003): ABS_MT_SLOT           : value 0, min 0, max 9, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_X     : value 0, min 0, max 4095, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 4095, fuzz 0, flat 0, resolution 0
  input props:
    INPUT_PROP_DIRECT
add device 2: /dev/input/event2
  name:     "a touchscreen"
  events:
    KEY (0001): KEY_WAKEUP
    ABS (0003): ABS_MT_SLOT           : value 0, min 0, max 9, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_X     : value 0, min 0, max 800, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 1720, fuzz 0, flat 0, resolution 0
                ABS_MT_TRACKING_ID    : value 0, min 0, max 65535, fuzz 0, flat 0, resolution 0
  input props:
    INPUT_PROP_DIRECT
"""


def frame(t, **values):
    """Return getevent's lines for one report, such as frame(1.5, POSITION_X=3)."""
    rows = [("EV_ABS", f"ABS_MT_{code}", value) for code, value in values.items()]
    return [
        f"[{t:15.6f}] {kind:12} {code:20.20} {value & 0xFFFFFFFF:08x}            "
        for kind, code, value in [*rows, ("EV_SYN", "SYN_REPORT", 0)]
    ]


def tap(t, x=300, y=1500):
    """A finger that lifts at `t`."""
    return frame(t - 0.04, TRACKING_ID=7, POSITION_X=x, POSITION_Y=y) + frame(t, TRACKING_ID=-1)


def swipe(t):
    lines = frame(t, TRACKING_ID=8, POSITION_X=400, POSITION_Y=1200)
    for step in range(1, 21):
        lines += frame(t + step / 100, POSITION_X=400 + step, POSITION_Y=1200 - 30 * step)
    return lines + frame(t + 0.21, TRACKING_ID=-1)


def held_calmly(seconds):
    """The accelerometer's values in a steady hand, as (seconds from now, x, y, z)."""
    tremor = random.Random(1).gauss
    return [
        (n / 15, tremor(0, 0.1), tremor(5, 0.1), tremor(8.4, 0.1)) for n in range(int(15 * seconds))
    ]


def access_point(bssid, rssi=-50, age=5.0):
    seen = round((time.clock_gettime(time.CLOCK_BOOTTIME) - age) * 1e6)
    return {"bssid": bssid, "ssid": "ExampleNet", "rssi": rssi, "timestamp": seen}


class Phone:
    """Unlocked and at the first level. Whatever `processes` starts from now on is in Termux."""

    def __init__(self, processes):
        self.folder = processes.folder / "phone"
        self.prefix = self.folder / "usr"
        for folder in ("replies", "usr/bin", "system/bin", "blocked"):
            (self.folder / folder).mkdir(parents=True)
        links = {f"usr/bin/termux-{name}": "termux-api" for name in API_COMMANDS}
        links |= {f"usr/bin/{name}": name for name in ("rish", "adb", "su")}
        system = ("id", "dumpsys", "logcat", "getevent", "cmd", "input")
        links |= {f"system/bin/{name}": "system" for name in system}
        links |= {f"usr/bin/{name}": "system" for name in ("am", "getprop")}
        links["system/remote"] = "remote"
        for link, program in links.items():
            (self.folder / link).symlink_to(STAND_INS / program)
        (self.prefix / "bin/sh").symlink_to("/bin/sh")
        # Android's own shell and tools. The third level finds no others.
        for name, program in {"sh": "mksh", "grep": "toybox", "sleep": "toybox"}.items():
            (self.folder / "system/bin" / name).symlink_to(shutil.which(program))
        for name in DESKTOP_ONLY:
            (self.folder / f"blocked/{name}.py").write_text("raise SystemExit('desktop only')")

        self.set(calls="", dumps="", events="", touches="", adb_devices="", remote_pids="")
        self.set(locked=0, secure="true", wakefulness="Awake", keyboard="false", app="com.termux")
        self.set(rotation=0, field="0x24001")
        self.set(devices=INPUT_DEVICES, locks_by=LOCK_ACTION, rish_error="Server is not running")
        self.reply("termux-battery-status", BATTERY)
        self.reply("termux-location", FIX)
        self.reply("termux-wifi-scaninfo", [access_point("aa:bb:cc:00:00:01")])
        self.reply("termux-wifi-connectioninfo", HIDDEN_WIFI)
        self.reply("termux-telephony-cellinfo", [CELL])
        for prompt, cancel in (("termux-fingerprint", NOT_MATCHED), ("termux-dialog", CANCELLED)):
            self.reply(prompt, cancel)
            self.reply(f"cancelled {prompt}", cancel)
        self.env = {
            "TERMUX_VERSION": "0.118.3",
            "PREFIX": str(self.prefix),
            "ANDROID_ROOT": str(self.folder / "system"),
            "PHONE": str(self.folder),
            "PATH": f"{self.prefix}/bin:{processes.env['PATH']}",
            "PYTHONPATH": str(self.folder / "blocked"),
        }
        processes.env |= self.env

    def set(self, **files):
        for name, value in files.items():
            self._replace(name.replace("_", "-"), f"{value}\n" if value != "" else "")

    def reply(self, command, value):
        text = value if isinstance(value, str) else json.dumps(value, indent=2)
        self.script(command, f"printf '%s\\n' {shlex.quote(text)}")

    def script(self, command, line):
        """`command` may be "all", or "termux-location PROVIDER REQUEST"."""
        self._replace(f"replies/{command}", line)

    def hang(self, command="all"):
        self.script(command, 'echo $$ >>"$PHONE/hung"; exec sleep 600')

    def tap_astray(self, times):
        """Each tap lands beside the next prompt that opens."""
        self._append("stray-taps", ["tap"] * times)

    def hung(self):
        """Return whether each call that hung is still alive."""
        return [_is_alive(pid) for pid in self.lines("hung")]

    def streams(self):
        """Return whether each `logcat` and `getevent` that was started is still alive."""
        return [_is_alive(pid) for pid in self.lines("streams")]

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def calls(self, start):
        return [call.strip() for call in self.lines("calls") if call.startswith(start)]

    def open_route(self, route):
        files = {
            "rish": {"rish_error": ""},
            "adb": {"adb_devices": "192.0.2.9:5555\tdevice\n127.0.0.1:40001\tdevice"},
            "su": {"rooted": ""},
            "dumpsys": {"granted": ""},
        }
        self.set(**files[route])

    def cut_routes(self):
        self.set(rish_error="Server is not running", adb_devices="")
        for pid in filter(_is_alive, self.lines("remote-pids")):
            with suppress(ProcessLookupError):
                os.killpg(int(pid), signal.SIGKILL)

    def log(self, entry):
        self._append("events", [f"10-18 15:36:31.623   992   992 I {entry}"])

    def open_app(self, package):
        self.set(app=package)
        self.log(f"wm_set_resumed_activity: [0,{package}/.Main,resumeTopActivity]")

    def lock(self, locked=True):
        self.set(locked=int(locked), wakefulness="Awake")
        self.log(f"wm_set_keyguard_shown: [0,{int(locked)},0,0,0,setKeyguardShown]")

    def touch(self, lines):
        self._append("touches", lines)

    def move(self, values):
        """Give the phone an accelerometer, which plays these values from now, and then stalls."""
        now = time.monotonic()
        self.set(motion=json.dumps([(now + t, *vector) for t, *vector in values]))
        service = shlex.join([sys.executable, "-S", str(STAND_INS / "sensor")])
        self.script("termux-sensor", f'exec {service} "$@"')

    def is_sensing(self):
        return (self.folder / "sensor-reader").exists()

    def _append(self, name, lines):
        with (self.folder / name).open("a") as file:
            file.write("".join(f"{line}\n" for line in lines))

    def _replace(self, name, text):
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / name)


@pytest.fixture(name="phone")
def phone_fixture(processes):
    return Phone(processes)


@pytest.fixture(name="inside")
def inside_fixture(phone, processes, monkeypatch):
    """The phone, with the test's own process in its Termux."""
    for name, value in processes.env.items():
        monkeypatch.setenv(name, value)
    return phone


def _is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
