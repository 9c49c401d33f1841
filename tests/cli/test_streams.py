"""Commands whose streams are closed, full or unread, and what they put on each."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

from ..rigs.guard import PIN
from ..support import wait_for


def run(guard, line, **streams):
    command = ["sh", "-c", f'exec guardctl --home "$0" {line}', guard.home]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    done = subprocess.run(command, env=guard.processes.env, text=True, timeout=60, **streams)
    return done.returncode, done.stderr


@pytest.fixture
def unread():
    reads, writes = os.pipe()
    os.close(reads)
    yield writes
    os.close(writes)


def test_a_closed_stream_is_an_empty_one(guard):
    assert run(guard, "pin set <&-") == (2, "guardctl: a PIN has 4 to 128 printable characters\n")
    assert run(guard, "status 2>&-") == (3, "")
    assert run(guard, "pin set >&- 2>&-", input=PIN) == (0, "")
    guard.start()
    assert run(guard, "status >&-") == (0, "")
    assert run(guard, "status --line --watch >&-") == (1, "")
    for line, status, why in (("feed", 2, "stdin is closed"), ("pause", 1, "a PIN is set")):
        ended, told = run(guard, f"{line} <&-")
        assert ended == status and told.startswith(f"guardctl: {why}") and told.count("\n") == 1


def test_the_daemon_runs_with_all_three_closed(guard, processes):
    script = 'exec guardctl --home "$0" run <&- >&- 2>&-'
    guard.daemon = processes.start("sh", "-c", script, guard.home)
    wait_for(guard._answers, "the daemon")
    assert {str(Path(f"/proc/{guard.daemon.pid}/fd/{n}").readlink()) for n in range(3)} == {
        os.devnull
    }
    guard.stop()


@pytest.mark.parametrize("line", ["--version", "history"])
def test_output_that_cannot_be_written_fails_in_a_line_or_quietly(guard, unread, line):
    assert run(guard, f"{line} >/dev/full") == (1, "guardctl: No space left on device\n")
    assert run(guard, line, stdout=unread) == (1, "")


def test_messages_that_cannot_be_written_change_no_outcome(guard, unread):
    assert run(guard, "status", stderr=unread)[0] == 3
    assert run(guard, "stauts 2>/dev/full")[0] == 2
    assert run(guard, "pin set", input="1111", stderr=unread)[0] == 0


def test_a_pin_that_is_not_text_is_refused(guard, tmp_path):
    (tmp_path / "pin").write_bytes(b"\xff\xfe\xfd\xfc\n")
    guard.processes.env["PYTHONIOENCODING"] = "utf-8:strict"
    assert run(guard, f"pin set <{tmp_path}/pin")[0] == 2


def as_socket():
    return [end.detach() for end in socket.socketpair()]


@pytest.mark.parametrize(
    ("form", "connect"),
    [("--waybar", os.pipe), ("--line", as_socket), ("--json", os.pipe), ("-w", os.openpty)],
)
def test_a_watch_ends_with_its_reader(guard, processes, form, connect):
    if form == "--json":
        guard.start()
    reads, writes = connect()
    command = ("guardctl", "--home", guard.home, "status", "--watch", form)
    with (processes.folder / "told").open("w+") as told:
        watch = processes.start(*command, stdout=writes, stderr=told)
        os.close(writes)
        assert os.read(reads, 1 << 16)
        os.close(reads)
        assert watch.wait(30) == 1
        told.seek(0)
        assert "Traceback" not in told.read()


def test_a_librarys_warnings_stay_off_stdout(desktop, guard, processes):
    (processes.folder / "empty").touch()
    processes.env["XAUTHORITY"] = str(processes.folder / "empty")
    command = ("guardctl", "--home", guard.home, "doctor", "--json")
    done = subprocess.run(command, env=processes.env, capture_output=True, timeout=60)
    assert json.loads(done.stdout)["checks"]
