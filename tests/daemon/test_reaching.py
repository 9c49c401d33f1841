"""Commands and the real daemon finding each other, and agreeing on the protocol."""

import asyncio
import fcntl
import json
import socket
import subprocess
import threading
from contextlib import closing, contextmanager

import pytest

from substitution_guard.control import protocol
from substitution_guard.control.address import instance_lock, spare_address
from substitution_guard.control.client import connect, greeting
from substitution_guard.storage.paths import make_private

from ..generated.typing import OWNER
from ..rigs.guard import PIN
from ..support import wait_for


@pytest.mark.parametrize("deleted", ["the socket", "the whole folder"])
def test_a_guard_whose_socket_is_deleted_is_still_reached_and_takes_a_new_pin(guard, deleted):
    guard.set_pin()
    guard.start()
    # Moved, since a save could refill a folder that is half deleted.
    (guard.socket if deleted == "the socket" else guard.paths.state).rename(guard.home / "bin")
    assert "PIN set" in guard.ctl("status").stdout
    assert "already running" in guard.ctl("run", status=1).stderr
    guard.ctl("pin", "set", stdin=f"{PIN}\n8642\n")
    guard.ask("authorise", pin="8642")


def test_the_spare_name_serves_nobody_while_the_socket_is_in_place(simulated):
    """A sandbox that hides the socket's file may still share the abstract namespace."""

    async def ask():
        reader, writer = await asyncio.open_unix_connection(spare_address(simulated.paths))
        with closing(writer):
            writer.write(greeting(protocol.HasPin()))
            return json.loads(await reader.readline())

    simulated.start()
    assert "error" in simulated.run(ask())
    simulated.paths.socket.unlink()
    assert simulated.run(ask())["result"] is False


def test_no_command_writes_behind_a_guard_that_cannot_be_reached(guard):
    make_private(guard.paths.state)
    with instance_lock(guard.paths, fcntl.LOCK_EX):
        told = guard.ctl("pin", "set", stdin=PIN, status=1).stderr
    assert "is running, but does not answer" in told
    assert not guard.paths.store.exists()


def test_a_guard_starts_once_a_command_has_let_go_of_the_store(guard, processes):
    make_private(guard.paths.state)
    with instance_lock(guard.paths):
        guard.daemon = processes.start("guardctl", "--home", guard.home, "run")
        with pytest.raises(subprocess.TimeoutExpired):
            guard.daemon.wait(3)
    wait_for(guard._answers, "the daemon")


@pytest.mark.parametrize("version", [{}, {"version": protocol.VERSION + 1}])
def test_a_client_of_another_version_can_only_approve_a_stop(forked, version):
    def ask(command):
        with connect(forked.paths) as connection:
            connection.sendall(json.dumps({"command": command, **version}).encode() + b"\n")
            return json.loads(connection.makefile().readline())

    forked.start()
    for command in ("status", "attach_agent", "one that is gone"):
        assert ask(command)["kind"] == "out_of_date"
    assert "error" not in ask("approve_stop")


@contextmanager
def answering(home, reply):
    def answer():
        with listener.accept()[0] as connection:
            connection.recv(1000)
            connection.sendall(reply)

    make_private(home.runtime)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(home.socket))
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
        yield


def test_a_guard_of_another_version_gets_advice_to_restart(guard):
    with answering(guard.paths, b'{"state": "guarding"}\n'):
        assert "guardctl restart" in guard.ctl("status", status=1).stderr


def test_require_runs_its_command_as_the_shell_would_have(trained, processes):
    trained.set_profile(extends="observe")
    trained.start()
    trained.feed(OWNER.events(600, sitting=1))
    del processes.env["LANG"]  # Python then sets LC_CTYPE for itself.
    show = ("sh", "-c", "env; grep SigIgn /proc/self/status")
    direct = subprocess.check_output(show, env=processes.env, text=True)
    assert trained.ctl("require", "--", *show).stdout == direct


def test_what_the_guard_sets_for_numpy_reaches_no_program_that_it_starts(trained, processes):
    told = processes.folder / "told"
    trained.set_profile(response={"lock_command": ["sh", "-c", f"env >{told}~; mv {told}~ {told}"]})
    trained.start()
    trained.ask("lock")
    assert "BLAS" not in wait_for(lambda: told.exists() and told.read_text(), "the command")
