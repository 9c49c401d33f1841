"""Where things are: the user's own files, and system mode's."""

import os
import pwd
from pathlib import Path
from typing import NamedTuple, Self

APPLICATION = "substitution-guard"
PACKAGE = Path(__file__).parent.parent
HISTORY = "history.db"
SYSTEM_PROFILES = Path("/etc", APPLICATION)


class Home(NamedTuple):
    profile: Path
    state: Path
    runtime: Path
    # In system mode, whom the service guards. The state is then the service's alone.
    system_owner: str | None = None

    @classmethod
    def at(cls, folder: Path | None) -> Self:
        """Keep everything in `folder`, or else where system mode or XDG has it."""
        if folder is not None:
            folder = Path(os.path.expanduser(folder))  # noqa: PTH111  No shell does for --home=~/x.
            return cls(folder / "profile.yaml", folder / "state", folder / "state")
        if SYSTEM_PROFILES.is_dir():
            user = os.environ.get("SUDO_USER") if os.geteuid() == 0 else None
            system = cls.of_system(user or pwd.getpwuid(os.geteuid()).pw_name)
            if system.profile.exists():
                # The owner edits their own file, and the PIN puts it in force.
                return system._replace(profile=cls.of_user().profile)
        return cls.of_user()

    @classmethod
    def of_system(cls, owner: str) -> Self:
        state, runtime = (Path(top, APPLICATION, owner) for top in ("/var/lib", "/run"))
        return cls(SYSTEM_PROFILES / f"{owner}.yaml", state, runtime, owner)

    @classmethod
    def of_user(cls) -> Self:
        profile = user_config_path(APPLICATION) / "profile.yaml"
        state = _xdg("STATE", ".local/state") / APPLICATION
        # In Termux only ~/.bashrc would set it, where the service does not see it.
        given = None if is_termux() else os.environ.get("XDG_RUNTIME_DIR")
        runtime = Path(given, APPLICATION) if given else state
        return cls(profile, state, runtime)

    @property
    def options(self) -> list[str]:
        """What another `guardctl` must be given, to find this home."""
        is_usual = self.system_owner or self == self.of_user()
        return [] if is_usual else ["--home", str(self.profile.parent.absolute())]

    @property
    def store(self) -> Path:
        return self.state / "guard.db"

    @property
    def history(self) -> Path:
        return self.state / HISTORY

    @property
    def socket(self) -> Path:
        return self.runtime / "guard.sock"

    @property
    def signpost(self) -> Path:
        """The socket, or a link to it, for those with another XDG_RUNTIME_DIR, as under cron."""
        return self.state / self.socket.name


def user_config_path(name: str = "") -> Path:
    return _xdg("CONFIG", ".config") / name


def user_data_path(name: str = "") -> Path:
    return _xdg("DATA", ".local/share") / name


def config_paths() -> list[Path]:
    """Return the user's folder of settings and then the system's, the weightiest first."""
    listed = map(Path, os.environ.get("XDG_CONFIG_DIRS", "").split(":"))
    system = [path for path in listed if path.is_absolute()]
    return [user_config_path(), *(system or [Path("/etc/xdg")])]


def _xdg(kind: str, default: str) -> Path:
    """A library for this takes as long to load as `status` does to run."""
    given = Path(os.environ.get(f"XDG_{kind}_HOME", ""))
    return given if given.is_absolute() else Path.home() / default


def make_private(folder: Path) -> None:
    """Create the folder and any missing parents for this user alone."""
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(0o700, exist_ok=True)
    if folder.stat().st_mode & 0o077:  # A read-only disk refuses even a change to the same.
        folder.chmod(0o700)


def is_termux() -> bool:
    # `sys.platform` says "linux" or "android" there, by Python's version.
    return "TERMUX_VERSION" in os.environ or "com.termux" in os.environ.get("PREFIX", "")
