"""What system mode's owners share: the program, the units, the polkit rule and the account.

They come from the distribution's package if that is installed, and else from a private copy.
"""

import grp
import os
import re
import shlex
from pathlib import Path

from ....errors import GuardError
from ....shipped import shipped
from ....storage.paths import APPLICATION, SYSTEM_PROFILES
from ...host.changes import Changes, remove, remove_if_empty
from ...host.programs import ask, run
from ..lifecycle.units import (
    AGENT_UNIT,
    COPY,
    PACKAGED_GUARDCTL,
    has_package,
    runs_from_package,
    system_unit,
)
from .copy import fault_of, make_copy, trusted_python

COMMAND = Path("/usr/local/bin/guardctl")
ACCOUNT = APPLICATION
TEMPLATE = system_unit("")
# Each shipped file, and where a private copy puts it.
FILES = {
    TEMPLATE: Path("/etc/systemd/system", TEMPLATE),
    AGENT_UNIT: Path("/etc/systemd/user", AGENT_UNIT),
    f"{APPLICATION}.rules": Path(f"/etc/polkit-1/rules.d/50-{APPLICATION}.rules"),
    f"{APPLICATION}.sysusers": Path(f"/etc/sysusers.d/{APPLICATION}.conf"),
}
IWD_DROP_IN = Path(f"/etc/systemd/system/{TEMPLATE}.d/iwd.conf")
_IWD = "# iwd answers only this group.\n[Service]\nSupplementaryGroups={}\n"
# Debian's bus policy for iwd admits the first, and Arch's the second. Both also admit
# the administrators' group, which the service must not join.
_IWD_GROUPS = ("netdev", "network")
_IWD_POLICIES = tuple(Path(top, "dbus-1/system.d/iwd-dbus.conf") for top in ("/usr/share", "/etc"))


class PrivateCopy:
    python = COPY / "bin/python"

    def check(self) -> None:
        if fault := fault_of(COPY.resolve()):
            raise GuardError(f"system mode must not depend on {COPY}: {fault}")
        self._original = trusted_python()

    def install(self, changes: Changes) -> None:
        changes.replace_folder(COPY, lambda draft: make_copy(self._original, draft, COPY))
        if not os.path.lexists(COMMAND):
            changes.link(COMMAND, COPY / "bin/guardctl")
        for name, path in FILES.items():
            changes.write(path, (shipped("systemd") / name).read_bytes())
        if not owners():
            changes.on_failure(_remove_account)
        run("systemd-sysusers", str(FILES[f"{APPLICATION}.sysusers"]))

    def remove(self) -> list[str]:
        remove(*_files_of_copy())
        _remove_account()
        return []


class Package:
    python = Path("/usr/bin/python3")

    def check(self) -> None:
        if not runs_from_package():
            command = shlex.join(["sudo", str(PACKAGED_GUARDCTL), "setup", "--system"])
            raise GuardError(f"the package is installed, so use its guardctl:\n  {command}")

    def install(self, changes: Changes) -> None:
        """Take away any private copy, whose units and command would hide the package's."""
        if not COPY.exists():
            return
        enabled = [unit for unit in map(system_unit, owners()) if _is_enabled(unit)]
        changes.on_failure(_link_again, enabled)
        for path in _files_of_copy():
            changes.delete(path)
        _link_again(enabled)

    def remove(self) -> list[str]:
        if COPY.exists():
            remove(*_files_of_copy())
        return ["The package stays. To remove it:", f"  sudo apt purge {APPLICATION}"]


def program() -> PrivateCopy | Package:
    return Package() if has_package() else PrivateCopy()


def owners() -> list[str]:
    return sorted(profile.stem for profile in SYSTEM_PROFILES.glob("*.yaml"))


def install_shared(source: PrivateCopy | Package, changes: Changes) -> None:
    source.install(changes)
    if group := iwd_group():
        changes.write(IWD_DROP_IN, _IWD.format(group).encode())
    if not owners():
        changes.on_failure(systemctl, "--global", "disable", AGENT_UNIT)
    systemctl("--global", "enable", AGENT_UNIT)


def remove_shared(source: PrivateCopy | Package) -> list[str]:
    ask("systemctl", "--global", "disable", AGENT_UNIT)
    remove(IWD_DROP_IN)
    remove_if_empty(IWD_DROP_IN.parent)
    said = source.remove()
    systemctl("daemon-reload")
    return said


def systemctl(*arguments: str) -> None:
    run("systemctl", *arguments)


def iwd_group() -> str | None:
    """A group of either name may exist for other reasons, so iwd's own policy decides."""
    text = "".join(path.read_text() for path in _IWD_POLICIES if path.exists())
    admitted = re.findall(r'<policy\s+group="([^"]+)"', text)
    here = {group.gr_name for group in grp.getgrall()}
    return next((name for name in _IWD_GROUPS if name in admitted and name in here), None)


def _files_of_copy() -> list[Path]:
    is_ours = COMMAND.is_symlink() and COMMAND.readlink().is_relative_to(COPY)
    return [COMMAND] * is_ours + [*FILES.values(), COPY]


def _is_enabled(unit: str) -> bool:
    return ask("systemctl", "is-enabled", unit) == "enabled"


def _link_again(units: list[str]) -> None:
    """The links that enable a unit name its file, which has moved."""
    for unit in units:
        systemctl("reenable", unit)
    systemctl("--global", "reenable", AGENT_UNIT)


def _remove_account() -> None:
    ask("userdel", ACCOUNT)
    ask("groupdel", ACCOUNT)
