"""System mode: one owner's service, profile and state. Everything here runs as root."""

import os
import pwd
import re
import shutil
import sys
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import yaml

from ....errors import BadInput, GuardError
from ....profile.files import DEFAULT, load_profile, profile_from_dump
from ....storage.paths import SYSTEM_PROFILES, Home
from ...host.changes import Changes, remove, remove_if_empty
from ...host.installation import ChoosePin, PinStore
from ...host.programs import ask, run
from ..lifecycle.units import restart_unit, system_unit, unit_property
from . import as_owner as steps
from .copy import fault_of
from .shared import install_shared, owners, program, remove_shared, systemctl
from .shell_hook import add_hook, hook_offer
from .user import COLLECTED

_PROFILE_HEADING = "# Root's profile for {}. While this file exists, they are in system mode.\n"


class SystemInstallation:
    """One owner's share of system mode. The first installs what all share; the last removes it."""

    collected = COLLECTED

    def __init__(self, name: str) -> None:
        try:
            self._owner = pwd.getpwnam(name)
        except (KeyError, ValueError):
            raise BadInput(f"no user is called {name}") from None
        if self._owner.pw_uid == 0:
            raise BadInput("root can stop any service, so system mode needs another owner")
        if not re.fullmatch(r"\w[\w.@-]*", name, re.ASCII):
            raise BadInput(f"{name} cannot be part of a systemd unit's name")
        self.home, self._unit = Home.of_system(name), system_unit(name)
        self._program, self._took_data = program(), False
        # Root's bytecode in the owner's virtual environment would keep pipx from removing it.
        sys.dont_write_bytecode = True

    @property
    def exists(self) -> bool:
        return self.home.profile.exists()

    def check_can_install(self) -> None:
        if unit_property(self._unit, "ActiveState", user=False) is None:
            raise GuardError("systemd does not answer, and system mode needs it")
        if fault := fault_of(SYSTEM_PROFILES.resolve()):
            raise GuardError(f"system mode must not depend on {SYSTEM_PROFILES}: {fault}")
        self._program.check()

    def install(self, store: PinStore, choose_pin: ChoosePin) -> list[str]:
        with Changes() as changes:
            said = self._install_service(changes)
            # Only now is it known whether a PIN came along, from user mode or an earlier install.
            if (pin := choose_pin()) is not None:
                store.set_pin(pin)
        # Every owner's service now runs the new code, and refuses an agent of another version.
        said += steps.in_every_session(self._program.python, steps.restart_running_agents)
        # The agent replaces user mode. The service stays, whatever fails here.
        with store.stop_approved():
            said += self._in_session(steps.take_over)
        return said + (self._in_session(steps.delete_user_data) if self._took_data else [])

    def restart(self, store: PinStore) -> list[str]:
        restart_unit(self._unit, user=False)
        with store.stop_approved():
            return self._in_session(steps.restart_agent)

    def uninstall(self, store: PinStore, purge: bool) -> list[str]:
        self._stop()
        said = self._in_session(steps.leave)
        said += self._in_session(steps.delete_own_profile) if purge else []
        state = self.home.state
        if purge or not state.exists():
            remove(self.home.profile, state)
        else:
            shutil.move(self.home.profile, state / "profile.yaml")
            run("chown", "--recursive", "root:", str(state))  # Its account's number may be reused.
        remove_if_empty(state.parent, self.home.runtime.parent, SYSTEM_PROFILES)
        if others := owners():
            return [*said, f"The program stays for: {', '.join(others)}"]
        return said + remove_shared(self._program)

    def shell_hook_offer(self) -> str | None:
        with suppress(GuardError, OSError):
            path = steps.as_owner(self._owner, self._program.python, hook_offer)
            return None if path is None else str(path)
        return None

    def add_shell_hook(self) -> list[str]:
        return self._in_session(add_hook)

    def _install_service(self, changes: Changes) -> list[str]:
        """Install or upgrade, and start the service."""
        os.umask(0o022)
        earlier = [system_unit(name) for name in owners()]
        for unit in earlier:
            changes.on_failure(partial(restart_unit, unit, user=False))
        changes.on_failure(systemctl, "daemon-reload")
        install_shared(self._program, changes)
        said = [] if self.exists else self._carry_over(changes)
        systemctl("daemon-reload")
        if self._unit not in earlier:
            changes.on_failure(self._stop)
        systemctl("enable", self._unit)
        restart_unit(self._unit, user=False)
        for unit in set(earlier) - {self._unit}:  # Their code has changed under them.
            systemctl("try-restart", unit)
        return said

    def _carry_over(self, changes: Changes) -> list[str]:
        home = self.home
        handed = steps.as_owner(self._owner, self._program.python, steps.hand_over)
        settings = profile_from_dump(handed["profile"]).model_dump()
        own = {"extends": DEFAULT} | _differences(settings, load_profile().model_dump())
        text = _PROFILE_HEADING.format(self._owner.pw_name) + yaml.safe_dump(own, sort_keys=False)
        changes.write(home.profile, text.encode())
        if home.store.exists():
            return [f"What an earlier installation learnt, in {home.state}, is in use again."]
        changes.make_folder(home.state, 0o700)  # systemd hands it to the service's account.
        changes.on_failure(remove, home.store, home.history)
        for path in (home.store, home.history):
            if data := handed["files"].get(path.name):
                changes.write(path, b64decode(data), 0o600)
                self._took_data = True
        return [f"What user mode learnt has moved to {home.state}."] if self._took_data else []

    def _stop(self) -> None:
        ask("systemctl", "disable", self._unit)
        if unit_property(self._unit, "ActiveState", user=False) != "inactive":
            systemctl("stop", self._unit)
        ask("systemctl", "reset-failed", self._unit)

    def _in_session(self, step: Callable[[], list[str] | None]) -> list[str]:
        try:
            return [
                str(line) for line in steps.as_owner(self._owner, self._program.python, step) or ()
            ]
        except (GuardError, OSError) as error:
            return [f"In {self._owner.pw_name}'s session:", *str(error).splitlines()]


def _differences(settings: dict[str, Any], base: dict[str, Any]) -> dict[str, Any]:
    """Leaving the rest out lets a later version's defaults apply."""
    return {
        key: _differences(value, base[key]) if isinstance(value, dict) else value
        for key, value in settings.items()
        if value != base[key]
    }
