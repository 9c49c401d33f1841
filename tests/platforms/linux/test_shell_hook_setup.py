"""Adding the hook to start-up files as people keep them, and taking it out again."""

import os
import shutil
import subprocess

import pytest

from substitution_guard.platforms.linux.setup import shell_hook
from substitution_guard.platforms.linux.setup.script_copies import remove_copies
from substitution_guard.platforms.linux.setup.shell_hook import add_hook, hook_offer, refresh_hooks

from ...rigs.lockers import put_on_path
from ...support import wait_for


@pytest.fixture
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "it's a $home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("SHELL", "/bin/bash")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "ZDOTDIR"):
        monkeypatch.delenv(name, raising=False)
    return folder


def remove_hooks():
    return " ".join(shell_hook.remove_hooks())


@pytest.mark.parametrize("shell", shell_hook.SHELLS)
def test_a_real_shell_loads_it_and_is_quiet_once_it_has_gone(home, processes, monkeypatch, shell):
    monkeypatch.setenv("SHELL", shutil.which(shell))
    (home / ".zshenv").write_text("ZDOTDIR=~/zsh\n")
    add_hook()
    assert hook_offer() is None
    put_on_path(processes, "guardctl", f"cat >>{(fed := processes.folder / 'fed')}")
    fed.touch()

    def typed(line):
        env = processes.env | {"HOME": str(home), "TERM": "dumb"}
        command = ("script", "--quiet", "--command", f"{shell} -i", "/dev/null")
        line += "\nsleep 0.3\nexit\n"
        done = subprocess.run(command, input=line, env=env, capture_output=True, text=True)
        return done.stdout

    typed("uname")
    wait_for(lambda: '"name":"uname"' in fed.read_text(), "the hook's event")
    remove_copies()
    assert "guard." not in typed("true")


@pytest.mark.parametrize(
    "text", [None, b"", b"a=1\n", b"a=1", b"a=1\r\nb=2\r\n", b"a=1\r\nb=2", b"# caf\xe9\n\n\n"]
)
@pytest.mark.slow
def test_removal_gives_back_the_very_file(home, text):
    rc = home / ".bashrc"
    if text is not None:
        rc.write_bytes(text)
    assert hook_offer() == str(rc)
    add_hook(), add_hook()
    assert rc.read_bytes().count(b"# Added") == 1 and rc.read_bytes().startswith(text or b"")
    assert subprocess.run(["bash", "-n", rc]).returncode == 0
    remove_hooks()
    assert (rc.read_bytes() if rc.exists() else None) == text


@pytest.mark.parametrize(("text", "left"), [(None, b"b=2\n"), (b"a=1", b"a=1\nb=2\n")])
@pytest.mark.slow
def test_what_was_added_later_stays_even_under_another_shell(home, monkeypatch, text, left):
    rc = home / ".bashrc"
    if text:
        rc.write_bytes(text)
    add_hook()
    rc.write_bytes(rc.read_bytes() + b"b=2\n")
    monkeypatch.setenv("SHELL", "/bin/tcsh")
    assert hook_offer() is None and "none for your shell" in add_hook()[0]
    remove_hooks()
    assert rc.read_bytes() == left


@pytest.mark.slow
def test_a_linked_file_stays_linked_and_keeps_its_mode(home):
    (kept := home / "dotfile").write_text("a=1\n")
    kept.chmod(0o640)
    os.link(kept, twin := home / "twin")
    (rc := home / ".bashrc").symlink_to("dotfile")
    add_hook()
    assert "guard.bash" in twin.read_text()
    remove_hooks()
    assert rc.is_symlink() and twin.read_text() == "a=1\n" and kept.stat().st_mode & 0o777 == 0o640


@pytest.mark.slow
def test_a_file_that_cannot_be_written_is_left_to_its_owner(home):
    (rc := home / ".bashrc").symlink_to("missing")
    assert "Add this line yourself" in add_hook()[0] and not rc.exists()
    (home / "missing").write_text("a=1\n")
    rc.chmod(0o444)
    why, line = add_hook()
    assert "read-only" in why and "guard.bash" in line and rc.read_text() == "a=1\n"
    rc.chmod(0o644)
    add_hook()
    rc.chmod(0o444)
    assert "Take out the line" in remove_hooks() and "guard.bash" in rc.read_text()


@pytest.mark.slow
def test_the_owners_own_line_is_neither_doubled_nor_removed(home):
    (rc := home / ".bashrc").write_text(text := "source ~/src/sensors/shell/guard.bash\n")
    assert hook_offer() is None and "already" in add_hook()[0]
    assert (remove_hooks(), rc.read_text()) == ("", text)


@pytest.mark.slow
def test_an_upgrade_points_the_line_at_the_new_hook(home, monkeypatch):
    add_hook()
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "elsewhere"))
    refresh_hooks()
    text = (home / ".bashrc").read_text()
    assert "elsewhere" in text and ".local" not in text and list(home.glob("else*/**/guard.bash"))
