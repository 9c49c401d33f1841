"""What the processes that stay, and the commands that must be quick, may not load."""

import json
import re
import sys
import time

import pytest

from substitution_guard.errors import BadInput
from substitution_guard.profile.files import load_profile
from substitution_guard.profile.resident import check_dump, read_profile
from substitution_guard.storage.pin import hash_pin, pin_matches

from ..generated.typing import OWNER
from ..rigs.guard import PIN
from ..support import wait_for

NEVER_RESIDENT = {
    *("pydantic", "yaml", "click", "rich", "scipy", "_ssl", "_hashlib", "decimal", "uuid"),
    *("numpy.random", "numpy.ma", "Xlib.ext.randr", "substitution_guard.fusion.ensemble"),
    "tempfile",
}
# It notes each module that a process imports, in a file named for the process.
WITNESS = """import os, sys
class Witness:
    def find_spec(name, *_):
        with open(f"{os.path.dirname(__file__)}/{os.getpid()}", "a") as file:
            print(name, file=file)
sys.meta_path.insert(0, Witness)
"""


@pytest.fixture
def imported(processes):
    """Return what tells the modules that a process has imported, from its id."""
    folder = processes.begin_every_python_with(WITNESS)
    return lambda pid: set((folder / str(pid)).read_text().split())


def test_a_guard_that_has_worked_holds_nothing_heavy(trained, bus, desktop, imported):
    trained.set_profile(extends="observe")
    trained.start()
    trained.feed(OWNER.events(2000, sitting=1))
    trained.set_profile(extends="observe", policy={"absence": "7m"})
    assert trained.status()["policy"]["absence"] == 420
    trained.ask("set_pin", new=PIN)
    settings = load_profile("observe").model_dump()
    assert trained.ask("use_profile", settings=settings, source="observe", pin=PIN)["is_saved"]
    trained.ask("history")
    modules = imported(trained.daemon.pid)
    assert {"numpy", "Xlib.ext.xinput", "dbus_fast", "structlog"} <= modules
    assert not NEVER_RESIDENT & modules


@pytest.mark.parametrize(("part", "unwanted"), [("service", "Xlib"), ("agent", "numpy")])
def test_system_mode_holds_nothing_heavy(processes, imported, part, unwanted):
    """Its rig imports more than it does, so the parts are only loaded here."""
    code = (
        "from substitution_guard.cli.resident import stay_lean; stay_lean()\n"
        f"import substitution_guard.platforms.linux.system_mode.{part}"
    )
    loader = processes.start(sys.executable, "-c", code)
    assert loader.wait(60) == 0
    assert "dbus_fast" in imported(loader.pid)
    assert not {unwanted, *NEVER_RESIDENT} & imported(loader.pid)


@pytest.mark.parametrize("command", ["status", "status --waybar", "require -- true"])
def test_status_and_require_load_nothing_slow(trained, processes, imported, command):
    trained.set_profile(extends="observe")
    trained.start()
    trained.feed(OWNER.events(600, sitting=1, start=time.time() - 60))
    assert trained.status()["verified"]
    asker = processes.start("guardctl", "--home", trained.home, *command.split())
    assert asker.wait(60) == 0
    modules = imported(asker.pid)
    assert "json" in modules
    assert not {"click", "dataclasses", "asyncio", "numpy", "pydantic", "tempfile"} & modules


def test_a_shortcut_prints_what_click_does(trained):
    trained.start()
    for form in ((), ("--line",), ("--waybar",)):
        # After `--`, which no shortcut has, click reads the line.
        assert trained.ctl("status", *form).stdout == trained.ctl("status", *form, "--").stdout


@pytest.mark.parametrize("python", [sys.executable, "/no/such/python", "/bin/false"])
def test_profiles_and_pins_are_checked_alike_with_or_without_a_child(tmp_path, monkeypatch, python):
    stored = hash_pin(PIN)
    monkeypatch.setattr(sys, "executable", python)
    assert pin_matches(PIN, stored) and not pin_matches("1234", stored)
    assert read_profile("strict")[0] == load_profile("strict")
    (bad := tmp_path / "bad.yaml").write_text("policy: {lock_bellow: 1, absence: 1s}")
    with pytest.raises(BadInput) as expected:
        load_profile(bad)
    with pytest.raises(BadInput, match=f"^{re.escape(str(expected.value))}$"):
        read_profile(str(bad))
    with pytest.raises(BadInput, match="not a valid profile: Value error, nothing is unknown"):
        check_dump({"fuser": "nothing"})


def test_a_profile_may_come_on_standard_input(guard, processes):
    (file := processes.folder / "given").write_text(json.dumps({"policy": {"absence": "7m"}}))
    with file.open() as given:
        command = ("guardctl", "--home", guard.home, "run", "--profile", "/dev/stdin")
        guard.daemon = processes.start(*command, stdin=given)
    assert wait_for(guard._answers, "the daemon")["policy"]["absence"] == 420
