"""Installing on the stand-in phone, the service under real runit, and `doctor`."""

import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from unittest.mock import MagicMock, Mock

import pytest

from substitution_guard.cli.first_run import walk_through
from substitution_guard.errors import GuardError
from substitution_guard.platforms.android import advice
from substitution_guard.platforms.android.collectors import accelerometer
from substitution_guard.platforms.android.setup import bug_report, checks, walkthrough
from substitution_guard.platforms.android.setup import installation as install
from substitution_guard.platforms.host.checks import Check, daemon_status
from substitution_guard.storage.paths import Home

from ...rigs.guard import PIN
from ...rigs.phone import (
    DENIED,
    LOCK_ACTION,
    MATCHED,
    held_calmly,
    inside_fixture,
    phone_fixture,
    swipe,
)
from ...rigs.phone_services import services_fixture
from ...rigs.phone_terminal import PROMPT, Terminal
from ...rigs.processes import children
from ...support import ROOT, wait_for

phone, inside, services = phone_fixture, inside_fixture, services_fixture

MANUAL = ROOT / "docs/guide.md"


def doctor(guard, status=0):
    report = json.loads(guard.ctl("doctor", "--json", status=status).stdout)
    return {check["name"]: check for check in report["checks"]}


def words(done):
    return " ".join(done.stdout.split())


def await_guard(home):
    return wait_for(lambda: daemon_status(home), "the guard")


@pytest.fixture
def installed(inside, services, monkeypatch):
    """Set up in the usual places before termux-services has started. Returns what was said."""
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(install, "NOTICED_WITHIN", 0)
    return install.TermuxInstallation(Home.of_user()).install(MagicMock(), lambda: None)


def start_up_file(processes, said, name=".bashrc"):
    line = next(line for line in said if "guard-shell.sh" in line)
    (processes.folder / name).write_text(f"{line}\nPS1='{PROMPT}'\n")


def test_the_life_of_the_service(phone, services, guard):
    guard.home = guard.home.with_name("a b'$c @SHELL@")
    home = guard.paths = Home.at(guard.home)
    services.start()
    said = words(guard.ctl("setup", "--yes", stdin=PIN))
    for topic in ("service has started", "Termux:Boot", "phantom", "Unrestricted", "Display over"):
        assert topic in said
    assert "Allow restricted settings" in said and "send notifications" in said
    assert "lock works" not in said
    assert (guard.state(), guard.status()["pin_set"]) == ("learning", True)
    wait_for(lambda: "started" in services.log.read_text(), "the log")
    found = doctor(guard)
    assert {name for name, check in found.items() if check["ok"]} >= {
        *("Termux:API", "wifi", "cell", "location", "service", "boot", "pin")
    }
    assert "where the phone is" in found["protects"]["detail"]
    assert "cannot lock the phone" in found["does not protect"]["detail"]

    killed = services.pid()
    os.kill(killed, signal.SIGKILL)  # As Android does to a phantom process.
    wait_for(lambda: services.pid() not in (None, killed), "a new guard")
    await_guard(home)

    phone.open_route("adb")
    assert "lock works" in words(guard.ctl("setup", "--yes", stdin=PIN))
    assert (phone.calls("cmd"), guard.state()) == ([LOCK_ACTION], "locked")

    before = services.pid()
    guard.ctl("uninstall", stdin="0000", status=1)
    guard.ctl("restart", stdin=PIN)
    assert (services.pid() != before, guard.state()) == (True, "locked")

    guard.ctl("uninstall", stdin=PIN)
    assert daemon_status(home) is None
    wait_for(lambda: not services.supervised(), "runit to let go")
    left = [*services.folder.parent.iterdir(), *guard.processes.folder.glob(".termux/*")]
    assert left + list(phone.prefix.rglob("substitution-guard")) == []


def test_after_a_boot_a_session_is_guarded_and_the_manual_leads_back_in(
    phone, services, processes, installed
):
    assert any("a new Termux session starts it" in line for line in installed)
    services.start(install.boot_script(), env={"PREFIX": ""})
    home = Home.of_user()
    await_guard(home)
    assert phone.calls("termux-wake-lock")

    start_up_file(processes, installed)
    elsewhere = {"XDG_RUNTIME_DIR": str(processes.folder / "x11"), "SHELL": "/bin/bash"}
    terminal = Terminal(processes, "bash", env=elsewhere)
    terminal.expect(PROMPT)
    terminal.type("true\r")
    wait_for(lambda: daemon_status(home)["groups"]["apps"]["progress"], "a command to be learnt")
    terminal.type(f"echo {PIN} | guardctl pin set && guardctl doctor --lock\r")
    terminal.expect("This shell is blocked")
    terminal.give_pin("")
    terminal.expect("substitution_guard/docs/guide.md")

    way_back = re.search(
        r"## A forgotten PIN on a phone.*?```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL
    )
    failsafe = {"HOME": processes.folder, "PREFIX": phone.prefix, "PATH": phone.prefix / "bin"}
    subprocess.run(["/bin/sh", "-ec", way_back[1]], env=failsafe, check=True)
    terminal.expect("carry on")
    terminal.works()
    status = await_guard(home)
    assert (status["state"], status["pin_set"]) == ("learning", False)


@pytest.mark.parametrize(
    ("shell", "by_ssh", "is_broken", "shown"),
    [("zsh", "", False, "[1]"), ("bash", "yes", False, "[]"), ("bash", "", True, "[]")],
    ids=["wrapped once", "ssh", "broken guardctl"],
)
def test_the_start_up_line_never_breaks_a_session(
    phone, processes, installed, shell, by_ssh, is_broken, shown
):
    start_up_file(processes, installed, f".{shell}rc")
    if is_broken:
        (phone.prefix / "bin/guardctl").symlink_to("/bin/false")
    terminal = Terminal(processes, shell, env={"SHELL": shell, "SSH_CONNECTION": by_ssh})
    terminal.expect(PROMPT)
    terminal.type('echo "[$GUARDCTL_SHELL]"; exit\r')
    terminal.expect(shown)
    assert terminal.screen.count("not guarded") == (0 if by_ssh else 1)


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_start_up_line_leaves_a_shell_its_given_command(processes, installed, shell):
    start_up_file(processes, installed, f".{shell}rc")
    terminal = Terminal(processes, shell, "-ic", "exit 7", env={"SHELL": shell})
    assert terminal.process.wait(30) == 7


@pytest.mark.parametrize(("shell", "late_file"), [("bash", ".profile"), ("zsh", ".zlogin")])
def test_a_login_shell_stays_one(phone, processes, installed, shell, late_file):
    start_up_file(processes, installed, f".{shell}rc")
    # Termux's own profile reads ~/.bashrc first. Debian's would reset PATH.
    first = f"PATH={processes.env['PATH']}; . ~/.bashrc\n" if shell == "bash" else ""
    (processes.folder / late_file).write_text(f'{first}echo "read [$GUARDCTL_SHELL]"\n')
    terminal = Terminal(processes, shell, "-l", env={"SHELL": shell})
    terminal.expect("read [")
    assert "read [1]" in terminal.screen


def test_a_guard_that_cannot_start_rests_and_is_reported(phone, services, installed):
    home = Home.of_user()
    (phone.folder / "blocked/numpy.py").write_text("raise SystemExit('lost in an upgrade')")
    services.start()
    wait_for(install.has_failed, "the failure")
    wait_for(lambda: "sleep" in children(services.pid()).values(), "the rest")
    resting = services.pid()
    time.sleep(1.5)  # runit would have started another by now.
    assert services.pid() == resting
    service = next(one for one in checks.checks(home, None) if one.name == "service")
    assert (service.ok, str(services.log) in service.fix) == (False, True)
    with pytest.raises(GuardError, match="does not start"):
        install.TermuxInstallation(home).restart(MagicMock())
    assert "lost in an upgrade" in services.log.read_text()


def test_a_request_to_start_that_runit_drops_is_made_again(phone, services, guard):
    sv, dropped = phone.prefix / "bin/sv", phone.prefix / "dropped"
    sv.unlink()
    drop_once = f'[ "$3" = up ] && mkdir {dropped} 2>/dev/null && exit'
    sv.write_text(f'#!/bin/sh\n{drop_once}\nexec /usr/bin/sv "$@"\n')
    sv.chmod(0o700)
    services.start()
    assert "service has started" in guard.ctl("setup", "--yes", stdin=PIN).stdout
    assert dropped.exists()


def test_setup_refuses_before_it_changes_anything(phone, guard):
    assert "pkg install termux-services" in guard.ctl("setup", "--yes", stdin=PIN, status=1).stderr
    assert not guard.home.exists()


def test_a_guard_started_by_hand_is_not_taken_for_the_service(services, guard):
    guard.start()
    assert "by hand" in guard.ctl("setup", "--yes", "--no-pin", status=1).stderr
    assert not services.folder.exists()


def test_doctor_names_a_missing_app_and_leaves_no_process(phone, guard):
    phone.hang()
    found = doctor(guard, status=1)
    assert not found["Termux:API"]["ok"]
    assert "Termux:API app does not answer" in found["Termux:API"]["detail"]
    assert "F-Droid" in found["Termux:API"]["fix"]
    assert found["level"]["detail"].startswith("1 of 3")
    assert "where the phone is" not in found["protects"]["detail"]
    assert "where the phone is" in found["does not protect"]["detail"]
    assert phone.hung() == [False]


def test_doctor_gives_up_on_a_route_that_hangs(inside, guard, monkeypatch):
    assert checks.ANSWERED_WITHIN < 25
    monkeypatch.setattr(checks, "ANSWERED_WITHIN", 1.0)
    (inside.prefix / "bin/rish").unlink()
    (inside.prefix / "bin/rish").write_text("#!/bin/sh\nexec sleep 600\n")
    (inside.prefix / "bin/rish").chmod(0o700)
    assert any("is hanging" in one.detail for one in checks.checks(guard.paths, None))


def test_doctor_at_the_third_level_with_no_permission_and_no_secure_lock(inside, guard):
    inside.open_route("rish")
    inside.set(secure="false")
    inside.reply("termux-location", DENIED)
    found = {one.name: one for one in checks.checks(guard.paths, None)}
    assert (found["level"].ok, found["touchscreen"].ok) == (True, True)
    assert (found["screen lock"].ok, found["screen lock"].needed) == (False, True)
    assert "ACCESS_FINE_LOCATION" in found["location"].detail
    assert not inside.calls(("cmd", "input", "termux-dialog", "termux-fingerprint"))


def test_the_first_run_tries_everything_and_reports_nothing_private(inside, guard, monkeypatch):
    monkeypatch.setattr(walkthrough, "AWAY_FOR", 1.0)
    monkeypatch.setattr(accelerometer, "TRIAL_LASTS", 0.7)
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\ny\nn\ny\n\n\ny\ny\n"))
    inside.open_route("adb")
    inside.set(rish_error=f"cannot open {guard.home}/rish_shizuku.dex")
    inside.open_app("org.example.diary")
    inside.touch(swipe(1))
    inside.move(held_calmly(60))
    inside.reply("termux-fingerprint", MATCHED)
    inside.reply("termux-dialog", {"code": -1, "text": "hunter2"})
    guard.start()
    guard.set_profile(policy={"my diary": 1})
    report = guard.processes.folder / "report.txt"

    found = {one.name: one for one in walk_through(guard.paths, report)}
    assert {name for name, check in found.items() if check.ok} >= {
        *("python", "motion", "motion from behind", "location from behind", "event log"),
        *("touches", "surface", "fingerprint", "dialog", "lock", "guard's android_motion"),
    }
    assert "my diary" in found["profile"].detail
    text = report.read_text()
    assert "API level: 34" in text and "each candidate: 0, 22" in text
    assert "warn hidden entry" in text and "battery:" not in text
    for private in ("diary", "hunter2", "aa:bb", "ExampleNet", "10.5", "1234567", str(guard.home)):
        assert private not in text


def test_the_first_run_goes_on_past_a_guard_that_is_frozen(guard, monkeypatch):
    monkeypatch.setattr(walkthrough, "daemon_status", Mock(side_effect=GuardError("no answer")))
    owner = Mock(ask=Mock(return_value=None))
    found = {one.name: one.ok for one in walkthrough.walk(guard.paths, owner, False)}
    assert found == {"python": True, "guard": False}
    owner.ask.assert_called_with(walkthrough.WILL_LOCK)


def test_a_report_leaves_out_paths_and_addresses_that_a_program_complains_of():
    complaint = "no /sdcard/Alice/rish; nor 192.0.2.9 or aa:bb:cc:00:00:01 at 127.0.0.1"
    text = bug_report.render({}, [Check("level", False, complaint)])
    assert text.strip() == "FAIL level: no ...; nor ... or ... at 127.0.0.1"


def test_the_permission_that_closes_termux_is_granted_last():
    for text in (advice.SECOND_LEVEL, MANUAL.read_text()):
        assert re.findall(r"pm grant .*\.(\w+)", text)[-1] == "READ_LOGS"


def test_every_command_loads_without_the_desktops_libraries(phone, guard):
    assert "reproduce" in guard.ctl("--help").stdout
    trying = [sys.executable, "-c", "import substitution_guard.platforms.linux.desktop"]
    assert b"desktop only" in subprocess.run(trying, env=phone.env, capture_output=True).stderr


def test_the_install_script_resumes_and_asks_for_no_desktop_library(phone, processes):
    record = 'echo "${0##*/} $*" >>"$PHONE/calls"'
    programs = {
        "pkg": record,
        "python": f'exec {shlex.quote(sys.executable)} "$@"',
    }
    for name, line in programs.items():
        (phone.prefix / "bin" / name).write_text(f"#!/bin/sh\n{line}\n")
        (phone.prefix / "bin" / name).chmod(0o700)
    (phone.folder / "blocked/pip.py").write_text(
        "import os, sys\n"
        "with open(os.environ['PHONE'] + '/calls', 'a') as calls:\n"
        "    print('pip', *sys.argv[1:], os.environ.get('ANDROID_API_LEVEL', ''), file=calls)\n"
        "assert os.environ['CARGO_BUILD_JOBS'] == '1'\n"
        "built = os.environ['CARGO_TARGET_DIR']\n"
        "if '--requirement' in sys.argv and not os.path.exists(built):\n"
        "    os.mkdir(built)\n"
        "    sys.exit('The first build is cut short.')\n"
    )
    (phone.folder / "blocked/sitecustomize.py").write_text(
        "import sys\nsys.getandroidapilevel = lambda: 24\n"
    )
    script = ROOT / "sensors/termux/install.sh"
    first = subprocess.run(["sh", script], env=processes.env, capture_output=True, text=True)
    assert first.returncode == 1 and "Run this script again" in first.stderr
    (phone.folder / "calls").unlink()
    subprocess.run(["sh", script], env=processes.env, check=True)

    upgrade, packages = phone.calls("pkg")
    assert upgrade == "pkg upgrade -y"
    assert {"python-numpy", "python-scipy", "rust"} < set(packages.split())
    venv = phone.prefix / "opt/substitution-guard"
    assert "include-system-site-packages = true" in (venv / "pyvenv.cfg").read_text()
    assert phone.calls("pip") == [
        f"pip install --requirement {venv}/requirements.txt 24",
        f"pip install --no-deps {script.parents[2]}",
    ]
    wanted = (venv / "requirements.txt").read_text()
    assert "pydantic" in wanted and not (venv / "build").exists()
    assert not re.search("dbus|evdev|xlib", wanted)
