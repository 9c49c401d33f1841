import shutil
import subprocess
import time

import pytest
from hypothesis import HealthCheck, settings

from .generated.person import store_whole_owner
from .generated.typing import OWNER
from .rigs.bus import Bus
from .rigs.collecting import Collecting
from .rigs.companions import UsbPorts
from .rigs.desktop import Desktop, adopt_environment
from .rigs.forked import ForkedGuard
from .rigs.guard import Guard
from .rigs.input_nodes import InputNodes
from .rigs.processes import Processes
from .rigs.simulation import Simulation

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
# For a longer search: pytest --hypothesis-profile=thorough -k properties
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "processes" in item.fixturenames or item.path.parent.name == "system":
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def keep_quick_tests_quick(request, monkeypatch):
    def refuse(*_, **__):
        pytest.fail("a test that starts a program or sleeps must be marked slow")

    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(subprocess.Popen, "__init__", refuse)
        monkeypatch.setattr(time, "sleep", refuse)


@pytest.fixture
def processes(tmp_path):
    started = Processes(tmp_path)
    yield started
    started.end_all()


def check_log(rig):
    if rig.log.exists():
        check_told(rig.log.read_text())


def check_told(log):
    print(log)
    for sign in ("Traceback", "a task failed", "a request failed"):
        assert sign not in log


@pytest.fixture
def guard(processes, tmp_path):
    rig = Guard(processes, tmp_path / "home")
    yield rig
    check_log(rig)


@pytest.fixture
def forked(processes, tmp_path):
    """A guard, not yet started, with every group mature and whatever the test patches."""
    rig = ForkedGuard(processes, tmp_path / "home")
    store_whole_owner(rig.paths.store)
    yield rig
    if rig.daemon is not None:
        rig.kill()
    check_log(rig)


@pytest.fixture
def simulated(tmp_path, capsys):
    """The same in this process, on a clock that skips every wait."""
    rig = Simulation(tmp_path / "home")
    store_whole_owner(rig.paths.store)
    yield rig
    rig.close()
    check_told(capsys.readouterr().out)


@pytest.fixture(scope="session")
def enrolled_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("enrolled")
    rig = Guard(Processes(folder), folder / "home")
    rig.enroll(OWNER.events(6000))
    return rig.home


@pytest.fixture
def trained(guard, enrolled_home):
    """A guard, not yet started, that knows the generated owner's typing."""
    shutil.copytree(enrolled_home, guard.home, dirs_exist_ok=True)
    return guard


@pytest.fixture
def desktop(processes):
    return Desktop(processes)


@pytest.fixture
def bus(processes):
    rig = Bus(processes)
    yield rig
    rig.close()


@pytest.fixture
def nodes(processes):
    rig = InputNodes(processes)
    yield rig
    rig.close()


@pytest.fixture
def usb(processes):
    return UsbPorts(processes)


@pytest.fixture
def collecting(processes, monkeypatch):
    """Ask for this after the bus or display that the collectors are to find."""
    adopt_environment(processes, monkeypatch)
    rig = Collecting()
    yield rig
    rig.close()
