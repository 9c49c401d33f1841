"""What the processes that stay, and the commands that must be quick, may not load."""

import json
import signal
import time

import pytest

from substitution_guard.profile.files import load_profile

from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import PIN
from ..support import wait_for

NEVER_RESIDENT = {"scipy", "matplotlib", "sklearn", "rich.text"}
# It notes each module that a process imports, in a file named for the process.
WITNESS = """import os, sys
class Witness:
    def find_spec(name, *_):
        with open(f"{os.path.dirname(__file__)}/{os.getpid()}", "a") as file:
            print(name, file=file)
sys.meta_path.insert(0, Witness)
"""
VANISHES = """import signal, sys
def vanish(*_):
    sys.meta_path.clear()
    sys.executable = "/no/such/python"
    print("gone", file=sys.stderr)
signal.signal(signal.SIGUSR1, vanish)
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
    assert trained.ask("use_profile", settings=settings, source="observe", pin=PIN) == "running"
    trained.ask("read_history")
    modules = imported(trained.daemon.pid)
    assert {"numpy", "Xlib.ext.xinput", "dbus_fast", "structlog"} <= modules
    assert not NEVER_RESIDENT & modules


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
    assert not {"asyncio", "numpy", "pydantic", "rich.console", "tempfile"} & modules


@pytest.mark.parametrize(
    ("command", "slow"), [("history", {"numpy", "pydantic"}), ("people", {"pydantic"})]
)
def test_a_listing_loads_only_what_it_needs(trained, processes, imported, command, slow):
    asker = processes.start("guardctl", "--home", trained.home, command)
    assert asker.wait(60) == 0
    modules = imported(asker.pid)
    assert "sqlite3" in modules and not slow & modules


def test_a_profile_may_come_on_standard_input(guard, processes):
    (file := processes.folder / "given").write_text(json.dumps({"policy": {"absence": "7m"}}))
    with file.open() as given:
        command = ("guardctl", "--home", guard.home, "run", "--profile", "/dev/stdin")
        guard.daemon = processes.start(*command, stdin=given)
    assert wait_for(guard._answers, "the daemon")["policy"]["absence"] == 420


def test_a_guard_whose_python_has_gone_still_checks_the_pin_and_reads_a_profile(guard, processes):
    """From a signal on, no module can be loaded and no Python started."""
    processes.begin_every_python_with(VANISHES)
    guard.set_pin()
    guard.start()
    guard.daemon.send_signal(signal.SIGUSR1)
    wait_for(lambda: "gone" in guard.log.read_text(), "the signal")
    guard.ask("authorise", pin=PIN)
    guard.ask("set_pin", new=None, pin=PIN)
    guard.set_profile(policy={"absence": "7m"})
    assert guard.status()["policy"]["absence"] == 420
    guard.feed(OWNER.events(3000) + STRANGER.events(300))
    assert guard.status()["last_alarm"]["reason"] == "typing"
    guard.ask("read_models")
    assert "cannot save" not in guard.log.read_text()
