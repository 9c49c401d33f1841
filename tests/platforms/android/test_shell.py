"""`guardctl shell` on a real pty, with bash."""

import json
import signal
import socket
import termios

import pytest

from substitution_guard.control.client import short_address
from substitution_guard.control.shell_messages import Notice

from ...rigs.phone import phone_fixture
from ...rigs.phone_terminal import PROMPT, guarded_shell

phone = phone_fixture
pytestmark = pytest.mark.usefixtures("phone")


def test_it_relays_a_resize_ctrl_c_and_the_exit_status_and_restores_the_terminal(guard):
    terminal = guarded_shell(guard)
    terminal.expect("not guarded yet: the guard is not running")
    terminal.expect(PROMPT)
    assert terminal.modes() != terminal.first_modes
    terminal.type("stty size\r")
    terminal.expect("24 80")
    termios.tcsetwinsize(terminal.keyboard, (40, 61))
    terminal.type("stty size\r")
    terminal.expect("40 61")
    terminal.type("sh -c 'echo as$0leep; exec sleep 600' ''\r")
    terminal.expect("asleep")
    terminal.type("\x03")
    terminal.expect(PROMPT)
    terminal.type("echo status $?; sleep 5 & exit 7\r")
    terminal.expect("status 130")
    assert terminal.process.wait(30) == 7
    assert terminal.modes() == terminal.first_modes


def test_a_signal_to_either_side_restores_the_terminal(guard):
    killed, ended = guarded_shell(guard, "sh", "-c", "kill -9 $$"), guarded_shell(guard)
    ended.expect(PROMPT)
    ended.process.send_signal(signal.SIGTERM)
    for terminal, status in ((killed, 137), (ended, 143)):
        assert terminal.process.wait(30) == status
        assert terminal.modes() == terminal.first_modes


def test_no_output_is_lost_at_the_end(guard):
    terminal = guarded_shell(guard, "seq", "30000")
    terminal.expect("\n30000\r\n")
    assert terminal.screen.split()[-30000:] == [str(n) for n in range(1, 30001)]


@pytest.mark.parametrize("nested", [(), ("guardctl", "shell")], ids=["wrapped", "wrapped already"])
def test_the_program_inherits_none_of_the_guards_own_settings(guard, nested):
    script = 'echo "threads [$OPENBLAS_NUM_THREADS]"; kill -PIPE $$'
    terminal = guarded_shell(guard, *nested, "sh", "-c", script)
    terminal.expect("]")
    assert "threads []" in terminal.screen
    assert terminal.process.wait(30) == 128 + signal.SIGPIPE


def test_it_needs_a_terminal_and_a_program(guard):
    assert "needs a terminal" in guard.ctl("shell", status=2).stderr
    terminal = guarded_shell(guard, "no-such-shell")
    terminal.expect("cannot run no-such-shell")
    assert (terminal.process.wait(30), terminal.modes()) == (1, terminal.first_modes)


def test_it_sends_times_alone_and_none_of_a_password_or_a_paste(guard):
    guard.socket.parent.mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with short_address(guard.socket) as address:
            listener.bind(address)
        listener.listen()
        listener.settimeout(30)
        terminal = guarded_shell(guard)
        with listener.accept()[0] as connection:
            connection.sendall(Notice(None).encode())
            terminal.expect(PROMPT)
            for key in "pwd\r":
                terminal.press(key)
            terminal.expect(PROMPT)
            terminal.press("read -s -p Pass''word: secret\r")
            terminal.expect("Password:")
            for key in "hunter2\r":
                terminal.press(key)
            terminal.expect(PROMPT)
            for part in ("\x1b[200~", "e", "cho $secret; exit", "\x1b[201~", "\r"):
                terminal.press(part)
            terminal.expect("hunter2")
            sent = [json.loads(line) for line in connection.makefile()]
    assert sent.pop(0)["command"] == "attach_shell"
    assert [{name: type(value) for name, value in one.items()} for one in sent] == [
        {"command": str, "monotonic": float}
    ] * len("pwd\r\r")
