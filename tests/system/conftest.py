import pytest

from ..rigs.processes import Processes
from .laptop import Laptop


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    processes = Processes(tmp_path_factory.mktemp("guest"))
    yield processes
    processes.end_all()


@pytest.fixture(scope="module")
def boot(host):
    """A module has one guest at a time."""

    def boot(desktop, *files):
        host.end_all()
        return Laptop(host, desktop, files)

    return boot


@pytest.fixture
def laptop(guest):
    guest.begin_log()
    yield guest
    print(log := guest.log())
    assert "Traceback" not in log
