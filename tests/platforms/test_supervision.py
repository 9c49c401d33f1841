"""A collector, a prompt or a command that dies, hangs or floods stops nothing else."""

import asyncio
import signal
import socket
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest

from substitution_guard.errors import Absent, Unavailable
from substitution_guard.platforms import collector as base
from substitution_guard.platforms.collector import Collector

from ..generated.typing import STRANGER
from ..rigs.collecting import context
from ..rigs.focus import await_collector
from ..rigs.guard import held_until
from ..rigs.lockers import put_on_path
from ..rigs.processes import children
from ..support import wait_for


class Failing(Collector):
    """Runs for so many seconds and then fails, for each step of a script."""

    name = "failing"

    def __init__(self, script):
        super().__init__(context())
        self.script, self.now, self.waits, self.details = iter(script), 0, [], []

    async def collect(self):
        seconds, error = next(self.script)
        self.now += seconds
        raise error

    async def sleep(self, seconds):
        self.waits.append(seconds)
        self.details.append(self.health()["detail"])


def supervised(monkeypatch, *script):
    collector = Failing([*script, (0, Absent("for good"))])
    monkeypatch.setattr(base, "asyncio", SimpleNamespace(sleep=collector.sleep))
    monkeypatch.setattr(base, "time", SimpleNamespace(monotonic=lambda: collector.now))
    asyncio.run(collector.supervise())
    assert collector.health() == {"available": False, "detail": "for good"}
    return collector


def test_the_wait_doubles_to_a_limit_and_a_long_run_resets_it(monkeypatch):
    quick, slow = (0, Unavailable("no")), (3600, Unavailable("no"))
    waits = supervised(monkeypatch, *[quick] * 11, slow, quick).waits
    assert waits == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 1, 2]


def test_health_gives_the_reason_but_not_the_words_of_an_unexpected_error(monkeypatch):
    script = (0, Unavailable("unplugged")), (0, ValueError("a window's title"))
    details = supervised(monkeypatch, *script).details
    assert details == ["unplugged", "failed with ValueError; it will be restarted"]


@pytest.fixture
def lock_command(tmp_path):
    yield held_until(tmp_path / "unlocked")
    (tmp_path / "unlocked").touch()


def test_with_a_hung_bus_it_starts_and_locks(bus, trained, lock_command):
    trained.set_profile(response={"lock_command": lock_command})
    bus.daemon.send_signal(signal.SIGSTOP)
    try:
        trained.start()
        trained.feed(STRANGER.events(100))
        trained.await_state("locked")
    finally:
        bus.daemon.send_signal(signal.SIGCONT)
    await_collector(trained, "logind")


def test_with_a_compositor_that_floods_it_locks(bus, trained, processes, lock_command):
    """The stand-in speaks as Hyprland does."""

    def serve(server, talk):
        with server, suppress(OSError):
            while True:
                with server.accept()[0] as connection, suppress(OSError):
                    talk(connection)

    def flood(connection):
        while True:
            connection.sendall(b"activewindow>>one,title\nactivewindow>>two,title\n" * 1000)

    def answer(connection):
        connection.recv(100)
        connection.sendall(b"{}")

    folder, servers = bus.folder / "hypr" / "a", []
    folder.mkdir(parents=True)
    for name, talk in ((".socket2.sock", flood), (".socket.sock", answer)):
        servers.append(socket.create_server(str(folder / name), family=socket.AF_UNIX))
        threading.Thread(target=serve, args=(servers[-1], talk), daemon=True).start()
    processes.env |= {"XDG_RUNTIME_DIR": str(bus.folder), "WAYLAND_DISPLAY": "none"}
    trained.set_profile(response={"lock_command": lock_command})
    try:
        trained.start()
        await_collector(trained, "hyprland_focus")
        trained.feed(STRANGER.events(100))
        trained.await_state("locked")
    finally:
        for server in servers:
            server.shutdown(socket.SHUT_RDWR)


PROMPTS = {
    "dies": ("echo OK; read -r _; kill -9 $$", "no prompt could be shown"),
    "hangs": ("trap '' TERM; exec sleep 600", "no answer in time"),
    "floods with remarks": ("exec yes '# a remark'", "no answer in time"),
    "floods with data": ("exec yes 'D 4711'", "no prompt could be shown"),
    "floods with one line": ("exec cat /dev/zero", "no prompt could be shown"),
    "says yes to everything": ("exec yes OK", "three wrong PINs"),
}


@pytest.mark.parametrize("fault", PROMPTS)
def test_a_broken_prompt_is_ended_and_the_screen_locks(trained, processes, lock_command, fault):
    script, outcome = PROMPTS[fault]
    pid = processes.folder / "pid"
    prompt = put_on_path(processes, "prompt", f"echo $$ >{pid}; {script}")
    deadline = 5 if outcome == "no answer in time" else 60
    response = {"pinentry": [str(prompt)], "pin_deadline": deadline, "lock_command": lock_command}
    trained.set_profile(response=response)
    trained.set_pin()
    trained.start()
    trained.feed(STRANGER.events(100))
    trained.await_state("locked")
    assert trained.status()["last_alarm"]["prompt"] == outcome
    assert int(pid.read_text()) not in children(trained.daemon.pid)


def test_an_alarm_command_that_hangs_and_a_locker_that_floods_hold_up_nothing(
    bus, trained, processes
):
    told = processes.folder / "told"
    alarm = put_on_path(processes, "alarm", f'echo "$GUARD_ACTION" >{told}; exec sleep 600')
    locker = put_on_path(processes, "locker", "seq 500000; seq 500000 >&2; exec sleep 600")
    trained.set_profile(response={"alarm_command": [str(alarm)], "lock_command": [str(locker)]})
    trained.start()
    with bus.notifier.hanging():
        trained.feed(STRANGER.events(100))
        trained.await_state("locked")
    wait_for(lambda: told.exists() and told.read_text() == "challenge\n", "the command")
    assert trained.log.stat().st_size < 100_000
