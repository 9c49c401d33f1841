"""What every command owes its user: help, an entry in the manual, and completion."""

import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from substitution_guard.cli import main
from substitution_guard.cli.group import guardctl

from ..rigs.terminal import Terminal
from ..support import ROOT


def commands(command=guardctl, path=()):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


def test_every_command_has_help_that_fits_and_an_example():
    faults = []
    for path, _ in commands():
        result = CliRunner().invoke(guardctl, [*path, "--help"], terminal_width=78)
        example = " ".join(result.output.partition("Example:")[2].split())
        if result.exit_code or "guardctl " not in example or " ".join(path) not in example:
            faults.append((path, "no example"))
        if max(map(len, result.output.splitlines())) > 80:
            faults.append((path, "too wide"))
        if any(line.endswith("...") for line in result.output.splitlines()[2:]):
            faults.append((path, "a summary is cut short"))
    assert not faults


def test_the_manual_has_every_command_and_option():
    manual = (ROOT / "docs/reference/commands.md").read_text()
    missing = []
    for path, command in commands():
        if not isinstance(command, click.Group):
            options = (max(one.opts, key=len) for one in command.params if one.opts[0][0] == "-")
            missing += [
                word for word in (f"guardctl {' '.join(path)}", *options) if word not in manual
            ]
    assert not missing


@pytest.mark.slow
def test_help_loads_nothing_heavy():
    code = (
        "import sys; from substitution_guard.cli.group import guardctl\n"
        "guardctl(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "substitution_guard.cli.commands.tune" in loaded
    assert not {"scipy.stats", "matplotlib", "dbus_fast", "Xlib"}.intersection(loaded)


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(guardctl, ["stauts"])
    assert result.exit_code == 2
    assert "Did you mean status?" in result.output


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc"], 'eval "$(guardctl completion bash)"'),
        (["zsh", "-f"], 'autoload -U compinit; compinit -u; eval "$(guardctl completion zsh)"'),
        (["fish", "-N"], "set fish_autosuggestion_enabled 0; guardctl completion fish | source"),
    ],
)
def test_a_real_shell_completes_commands_profiles_groups_and_files(processes, shell, setup):
    (processes.folder / "mine.yaml").touch()
    terminal = Terminal(processes, *shell)
    terminal.type(f"{setup}; echo is-'ready'\n")
    terminal.await_text("is-ready")
    for typed, completed in [
        ("guardctl expl", "guardctl explain"),
        ("guardctl profile use str", "use strict"),
        ("guardctl relearn mob", "relearn mobility"),
        ("guardctl run --profile min", "--profile mine.yaml"),
    ]:
        terminal.type(f"\x15{typed}\t")
        terminal.await_text(completed)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("relearn tiping", "is not one of"),
        ("setup --profile strictest", "is not one of"),
        ("tune --rate often", "expected a rate"),
        ("pause soon", "expected a duration"),
        ("status --wa", "--watch"),
        ("completion", "bash, zsh, fish"),
        ("status " + "extra " * 20, "unexpected extra"),
    ],
)
def test_a_usage_error_fits_and_names_its_cause(line, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        guardctl.main(line.split(), terminal_width=78)
    out, err = capsys.readouterr()
    assert out == "" and cause in err.partition("\nError: ")[2]
    assert max(map(len, err.splitlines())) <= 80


def test_main_can_still_be_used_as_the_click_group(tmp_path):
    assert CliRunner().invoke(main, ["--home", str(tmp_path), "status"]).exit_code == 3
    assert main(["--home", str(tmp_path), "profile", "check"], standalone_mode=False) is None
