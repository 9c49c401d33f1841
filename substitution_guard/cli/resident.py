"""What `guardctl run` and `guardctl agent` do: become a process that stays."""

import sys

from ..errors import GuardError
from ..platforms.host.memory import stay_lean
from ..storage.paths import Home


def be_guard(
    home: Home, profile_name: str | None = None, verbose: bool = False, owner: str | None = None
) -> None:
    stay_lean()
    from ..daemon.main import run_daemon

    if owner is not None:
        home = Home.of_system(owner)
    elif home.system_owner is not None:
        raise GuardError("system mode is installed, so its service is the guard: guardctl status")
    elif profile_name is not None and sys.stdin.isatty():
        _approve(home, profile_name)
    run_daemon(home, profile_name, verbose)


def be_agent(home: Home, verbose: bool = False) -> None:
    stay_lean()
    from ..platforms.linux.system_mode.agent import run_agent

    run_agent(home, verbose)


def _approve(home: Home, profile_name: str) -> None:
    from ..profile.resident import read_profile
    from .commands.pin import open_store

    client = open_store(home)
    if client.profile_in_force() is None:  # Else it would change the guard that already runs.
        client.use_profile(read_profile(profile_name)[0].model_dump(), profile_name)
