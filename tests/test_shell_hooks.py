"""The shell hooks, in real interactive shells on a pty."""

import json
import os
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HOOKS = Path(__file__).parent.parent / "sensors" / "shell"
PATIENCE = 20.0
RECORDER = """#!/bin/sh
line=$(cat)
printf '%s %s\\n' "$*" "$line" >> "$HOME/sent"
"""
# Each prompt is counted, so that a test knows when a line has finished.
RC = {
    "bash": (".bashrc", "PS1='> '; set +o emacs; PROMPT_COMMAND='echo >> ~/prompts'"),
    "zsh": (".zshrc", "PS1='> '; unsetopt zle; precmd() { echo >> ~/prompts }"),
    "fish": (".config/fish/config.fish", "function fish_prompt; echo >> ~/prompts; end"),
}
SHELLS = list(RC)


class Shell:
    def __init__(self, name: str, home: Path, rc: str, guardctl: str | None) -> None:
        self.home = home
        self.screen = b""
        (home / "bin").mkdir(parents=True)
        # Or fish would start a long job, generating completions from the manual pages.
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)
        for record in ("sent", "prompts"):
            (home / record).touch()
        if guardctl is not None:
            self.install("guardctl", guardctl)
        rc_path, prompt = RC[name]
        source = f"source '{HOOKS}/guard.{name}'"
        (home / rc_path).parent.mkdir(parents=True, exist_ok=True)
        (home / rc_path).write_text("\n".join([prompt, rc, source, source, ""]))
        program = shutil.which(name)
        assert program, f"these tests need {name}"
        self._terminal, inner = os.openpty()
        self._process = subprocess.Popen(
            ["setsid", "--ctty", program, "-i"],
            stdin=inner,
            stdout=inner,
            stderr=inner,
            cwd=home,
            env={
                "HOME": str(home),
                "PATH": f"{home}/bin:/usr/bin:/bin",
                "TERM": "dumb",
                "LANG": "C.UTF-8",
            },
        )
        os.close(inner)
        self.wait_for(lambda: bool(self.read("prompts")))

    def install(self, name: str, script: str = "#!/bin/sh\n") -> None:
        (self.home / "bin" / name).write_text(script)
        (self.home / "bin" / name).chmod(0o755)

    def read(self, name: str) -> str:
        return (self.home / name).read_text()

    def wait_for(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, (self.screen, self.read("sent"))
            if select.select([self._terminal], [], [], 0.002)[0]:
                self.screen += os.read(self._terminal, 65536)

    def run(self, *lines: str) -> None:
        for line in lines:
            before = self.read("prompts")
            os.write(self._terminal, os.fsencode(line) + b"\n")
            self.wait_for(lambda before=before: self.read("prompts") != before)

    def settle(self) -> None:
        """Give stragglers time to say what they should not."""
        quiet_at = time.monotonic() + 0.2
        self.wait_for(lambda: time.monotonic() > quiet_at)

    def events(self, count: int) -> list[dict]:
        self.wait_for(lambda: self.read("sent").count("\n") >= count)
        self.settle()
        return [json.loads(line.removeprefix("feed ")) for line in self.read("sent").splitlines()]

    def names(self, count: int) -> list[str]:
        return sorted(event["name"] for event in self.events(count))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)


Start = Callable[..., Shell]


@pytest.fixture
def start(tmp_path: Path) -> Iterator[Start]:
    shells: list[Shell] = []

    def start_shell(name: str, rc: str = "", guardctl: str | None = RECORDER) -> Shell:
        shells.append(Shell(name, tmp_path / "user", rc, guardctl))
        return shells[-1]

    yield start_shell
    for shell in shells:
        shell.close()


@pytest.mark.parametrize("name", SHELLS)
def test_one_event_holds_the_base_name_and_the_time_and_nothing_else(start: Start, name: str):
    shell = start(name)
    shell.run("/bin/ls -d canary-argument | cat")
    (event,) = shell.events(1)
    assert event == {"t": pytest.approx(time.time(), abs=PATIENCE), "kind": "command", "name": "ls"}
    assert shell.read("sent").startswith("feed {")


@pytest.mark.parametrize("name", SHELLS)
def test_assignments_are_skipped_even_when_their_values_name_programs(start: Start, name: str):
    shell = start(name)
    shell.run(
        "TOKEN=canary uname",
        "A='x ls y' B=\"x cat y\" C=x\\ ls id",
        "A=$(echo ls cat) date",
        "A=ls",
        "~/bin/../bin/missing",
        "  sync;true",
    )
    assert shell.names(4) == ["date", "id", "sync", "uname"]


@pytest.mark.parametrize("name", SHELLS)
def test_a_password_typed_at_the_prompt_is_not_sent(start: Start, name: str):
    shell = start(name)
    shell.run("hunter2", "correct horse ls", "canary/ls", "-canary", "'x: alias'", "", "uname")
    assert shell.names(1) == ["uname"]


@pytest.mark.parametrize("name", SHELLS)
def test_builtins_aliases_functions_and_scripts_are_sent(start: Start, name: str):
    function = "function greet; true; end" if name == "fish" else "greet() { true; }"
    shell = start(name, f"alias ll='ls -d canary'\n{function}")
    shell.install("script")
    shell.run("cd .", "ll", "greet canary", "~/bin/script", "export A=canary")
    assert shell.names(5) == ["cd", "export", "greet", "ll", "script"]


@pytest.mark.parametrize("name", SHELLS)
def test_json_is_valid_whatever_the_name(start: Start, name: str):
    shell = start(name)
    odd = ['qu"ote', "back\\slash", "two words", "100%s", "naïve"]
    for program in odd:
        shell.install(program)
        shell.run(f"'{program}'")
    assert shell.names(len(odd)) == sorted(odd)


@pytest.mark.parametrize(
    ("name", "lines", "sent"),
    [
        ("bash", ["'a\tb'", "c\udcff"], ["a_b"]),
        ("zsh", ["$'a\\tb'", "$'c\\xff'"], ["a_b", "c_"]),
        ("fish", ["a\\tb", "c\\Xff"], ["a_b", "c_"]),
    ],
)
def test_control_characters_and_stray_bytes_never_leave(
    start: Start, name: str, lines: list[str], sent: list[str]
):
    shell = start(name)
    shell.install("a\tb")
    shell.install("c\udcff")
    shell.run(*lines)
    assert shell.names(len(sent)) == sent


@pytest.mark.parametrize("name", SHELLS)
def test_the_line_is_never_evaluated_a_second_time(start: Start, name: str):
    shell = start(name)
    shell.run("A=$(echo once >> log) uname", "cat$(echo twice >> log)x")
    assert shell.names(1) == ["uname"]
    # fish itself refuses a substitution in a program's name.
    assert shell.read("log") == "once\n" + ("" if name == "fish" else "twice\n")


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_status_last_argument_and_last_job_are_untouched(start: Start, name: str):
    shell = start(name, "set -u")
    shell.run("true & job=$!; wait", "sh -c 'exit 7' last", 'echo "$? $_ $(($! - job))" > seen')
    assert shell.read("seen") == "7 last 0\n"


def test_fish_keeps_its_status_and_last_job(start: Start):
    shell = start("fish")
    shell.run("sh -c 'exit 7' | false", 'echo "$status $pipestatus [$last_pid]" > seen')
    assert shell.read("seen") == "1 7 1 []\n"


@pytest.mark.parametrize(
    ("name", "rc"),
    [
        ("bash", "trap '[[ $BASH_COMMAND == uname ]] && echo mine >> log' DEBUG"),
        ("bash", "PS0='$(echo mine >> log)'"),
        ("zsh", "preexec() { echo mine >> log }"),
        ("fish", "function mine --on-event fish_preexec; echo mine >> log; end"),
    ],
)
def test_the_users_own_hooks_still_run_once(start: Start, name: str, rc: str):
    shell = start(name, rc)
    shell.run("uname")
    assert shell.names(1) == ["uname"]
    assert shell.read("log") == "mine\n"


@pytest.mark.parametrize("name", SHELLS)
@pytest.mark.parametrize("guardctl", [None, "#!/bin/sh\necho guardctl; echo guardctl >&2; exit 3"])
def test_silent_when_the_daemon_is_down_or_missing(start: Start, name: str, guardctl: str | None):
    shell = start(name, guardctl=guardctl)
    shell.run("true", "jobs", "true")
    shell.settle()
    for noise in (b"guard", b"[1]", b"Done", b"ended", b"not found"):
        assert noise not in shell.screen


@pytest.mark.parametrize("name", SHELLS)
def test_the_prompt_does_not_wait_for_guardctl(start: Start, name: str):
    held = RECORDER.replace("line=", 'timeout 30 cat "$HOME/gate"\nline=')
    shell = start(name, guardctl=held)
    os.mkfifo(shell.home / "gate")
    shell.run("uname")
    assert shell.read("sent") == ""
    (shell.home / "gate").write_text("")
    assert shell.names(1) == ["uname"]


@pytest.mark.parametrize("name", SHELLS)
def test_a_command_reaches_the_real_daemon(start: Start, guard, name: str):
    guard.start()
    guardctl = shutil.which("guardctl", path=guard.processes.env["PATH"])
    shell = start(name, f"export GUARDCTL_HOME='{guard.home}'", f'#!/bin/sh\n"{guardctl}" "$@"')
    shell.run("uname")
    shell.wait_for(lambda: guard.status()["groups"]["apps"]["progress"] > 0)


def test_bash_does_not_resend_the_last_line_for_one_kept_out_of_history(start: Start):
    shell = start("bash", "HISTCONTROL=ignorespace")
    shell.run("uname", " id", "set +o history", "date")
    assert shell.names(2) == ["set", "uname"]


SHARED = "history -a; history -c; history -r; history -s 'cat elsewhere'"


@pytest.mark.parametrize(
    ("name", "rc", "sent"),
    [
        ("bash", "HISTCONTROL=ignoreboth:erasedups", "uname sync uname"),
        ("bash", "HISTCONTROL=ignorespace:erasedups", "uname sync sync uname"),
        ("bash", "HISTCONTROL=erasedups; HISTIGNORE=' *'", "uname sync sync uname"),
        (
            "bash",
            f'HISTCONTROL=ignorespace; PROMPT_COMMAND="{SHARED}; $PROMPT_COMMAND"',
            "uname sync sync uname",
        ),
        ("bash", "HISTSIZE=0", ""),
        ("zsh", "setopt hist_ignore_space hist_ignore_all_dups share_history", None),
        ("zsh", "HISTSIZE=0", None),
        ("fish", "", None),
        ("fish", "set fish_history ''; set fish_private_mode 1", None),
    ],
)
def test_no_history_option_makes_a_line_stand_for_another(
    start: Start, name: str, rc: str, sent: str | None
):
    lines = ["uname", " id", "sync", "sync", " date", "uname"]
    shell = start(name, rc)
    shell.run(*lines)
    expected = (" ".join(lines) if sent is None else sent).split()
    assert shell.names(len(expected)) == sorted(expected)


@pytest.mark.parametrize("size", [1, 2, 500])
@pytest.mark.parametrize("earlier", ["date", "sync date"])
def test_bash_never_sends_a_line_of_the_last_session(start: Start, size: int, earlier: str):
    rc = f"printf '%s\\n' {earlier} > ~/.bash_history; HISTSIZE={size}; HISTCONTROL=ignorespace"
    shell = start("bash", rc)
    shell.run(" id", "uname")
    assert shell.names(1) == ["uname"]


# With these the shell itself prints every line, runs none, or lacks what the hook works through.
ZSH_APART = "exec|interactive|onecmd|restricted|singlecommand|sourcetrace|verbose|xtrace"
BASH_APART = "history|noexec|onecmd|promptvars|verbose|xtrace"
# These need a terminal.
EDITING_MODES = ("emacs", "vi")


def every_setting(name: str) -> list[str]:
    def listed(command: str, apart: str) -> list[str]:
        options = subprocess.check_output([name, "-fc", command], text=True).split()
        return [option for option in options if option not in apart.split("|")]

    if name == "zsh":
        options = listed("print ${(k)options}", ZSH_APART)
        settings = [f"{way} {option}" for option in options for way in ("setopt", "unsetopt")]
        return [*settings, "emulate sh", "emulate ksh", "emulate csh", "alias local=false"]
    sets = listed("compgen -A setopt", "|".join([BASH_APART, *EDITING_MODES]))
    shopts = listed("compgen -A shopt", BASH_APART)
    settings = [f"set {sign}o {option}" for option in sets for sign in "-+"]
    return settings + [f"shopt -{way} {option}" for option in shopts for way in "su"]


@pytest.mark.parametrize("mode", EDITING_MODES)
def test_bash_reports_in_either_editing_mode(start: Start, mode: str):
    shell = start("bash", f"set -o {mode}")
    shell.run("uname")
    assert shell.names(1) == ["uname"]


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_the_hook_loads_silently_and_works_under_any_option(name: str, tmp_path: Path):
    (tmp_path / "guardctl").write_text('#!/bin/sh\ncat >> "$SENT"\n')
    (tmp_path / "guardctl").chmod(0o755)
    plain = ["zsh", "-fi", "+Z"] if name == "zsh" else ["bash", "--norc", "--noediting", "-i"]
    sent = {setting: tmp_path / f"sent {setting}" for setting in every_setting(name)}
    noisy = []
    for setting, record in sent.items():
        subprocess.run(
            plain,
            input=f"{setting}\nsource '{HOOKS}/guard.{name}' >| noise 2>&1\nA='x y' uname\n",
            env={"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": "/nonexistent", "SENT": str(record)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            start_new_session=True,
            timeout=PATIENCE,
        )
        noisy += [setting] * bool((tmp_path / "noise").read_text())
    time.sleep(1)  # The hooks send in the background.
    mute = [
        one for one, file in sent.items() if not (file.exists() and "uname" in file.read_text())
    ]
    assert (noisy, mute) == ([], [])


def test_bash_reports_lines_that_erase_their_duplicates(start: Start):
    shell = start("bash", "HISTCONTROL=erasedups; HISTTIMEFORMAT='%F %T '")
    shell.run("uname", "id", "uname")
    assert shell.names(3) == ["id", "uname", "uname"]


@pytest.mark.parametrize("name", SHELLS)
def test_scripts_are_not_hooked(name: str, tmp_path: Path):
    script = f"source '{HOOKS}/guard.{name}'; type __substitution_guard_hook || echo absent"
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    result = subprocess.run([name, "-c", script], capture_output=True, text=True, env=environment)
    assert result.stdout.endswith("absent\n")
