"""A `~` in a profile's commands is the home of whoever runs them, when they run."""

import asyncio

import pytest

from substitution_guard.platforms.host import sandbox
from substitution_guard.platforms.host.programs import at_home
from substitution_guard.platforms.linux.prompting.dialog import NoPrompt
from substitution_guard.platforms.linux.prompting.pinentry import Pinentry

from ..generated.typing import STRANGER
from ..support import wait_for


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "mark").write_text('#!/bin/sh\ntouch "$1"\n')
    (tmp_path / "mark").chmod(0o755)
    return tmp_path


def test_only_a_leading_tilde_of_a_real_user_is_expanded(home):
    same = ["a~/b", "--image=~/a", "~no-such-user/a", "./a//b/", ""]
    assert at_home(["~/a", "~", *same]) == [f"{home}/a", str(home), *same]


def test_every_command_runs_and_the_profile_keeps_the_tilde(home, trained):
    commands = {f"{name}_command": ["~/mark", f"~/{name}"] for name in ("lock", "alarm", "outcome")}
    trained.set_profile(response=commands)
    assert trained.ctl("profile", "check").stderr == ""
    trained.start()
    # This is what system mode's service hands to the owner's agent.
    assert commands.items() <= trained.ask("read_profile")["settings"]["response"].items()
    trained.feed(STRANGER.events(300))
    for name in ("lock", "alarm", "outcome"):
        wait_for((home / name).exists, f"{name}_command")


@pytest.mark.slow
def test_so_does_the_prompt(home):
    async def start():
        prompt = Pinentry(["~/mark", "~/prompt"])
        with pytest.raises(NoPrompt):  # It is no pinentry.
            await prompt.start()
        await asyncio.to_thread(wait_for, (home / "prompt").exists, "the prompt")
        await prompt.close()

    asyncio.run(start())


def test_systemd_is_given_whole_paths(home, monkeypatch):
    monkeypatch.setattr(sandbox, "is_sandboxed", lambda: True)
    assert sandbox.unconfined(["~/mark", "~/a"])[-2:] == [f"{home}/mark", f"{home}/a"]


def test_check_says_which_commands_will_not_run(home, guard):
    (home / "mark").chmod(0o644)
    guard.set_profile(response={"lock_command": ["~/mark"], "pinentry": ["no-such-prompt"]})
    assert guard.ctl("profile", "check").stderr.splitlines() == [
        f"guardctl: response.lock_command will not run here: {home}/mark is not executable",
        "guardctl: response.pinentry will not run here: no-such-prompt does not exist",
    ]
