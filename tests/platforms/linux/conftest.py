import pytest

from ...generated.person import store_whole_owner
from ...rigs.shells import Gnome
from ...rigs.sway import Sway
from ...rigs.system_mode import SystemGuard


@pytest.fixture
def sway(processes):
    rig = Sway(processes)
    yield rig
    rig.close()


@pytest.fixture
def gnome(processes):
    rig = Gnome(processes)
    yield rig
    rig.close()


@pytest.fixture
def system(guard, bus, nodes):
    """Not yet started, and mature."""
    store_whole_owner(guard.paths.store)
    rig = SystemGuard(guard, bus, nodes)
    yield rig
    rig.close()
