"""Installing and removing GNOME Shell's extension, for the focus, the prompt and the icon."""

import ast
import json
import re
import shutil
from pathlib import Path

from ....errors import GuardError
from ....shipped import shipped
from ....storage.paths import user_data_path
from ...host.programs import run
from ..tray import icons

UUID = "focus@substitution-guard"
OLDEST, FIRST_WITH_MODULES = 40, 45
# The shell refuses an extension that does not list its version, and there are two a year.
VERSIONS_AHEAD = 10
ANSWERS_WITHIN = 30.0
PARTS = ("guard.js", "focus.js", "prompt.js", "indicator.js")


def install() -> str:
    version = re.search(r"\d+", run("gnome-shell", "--version", patience=ANSWERS_WITHIN))
    if version is None or int(version[0]) < OLDEST:
        raise GuardError(f"the guard's extension needs GNOME Shell {OLDEST} or later")
    _write_extension(int(version[0]))
    # `gnome-extensions enable` knows only the extensions that the shell found at login.
    _set_listed("disabled-extensions", False)
    _set_listed("enabled-extensions", True)
    if _setting("get", "disable-user-extensions") == "true":
        return (
            f"Installed the GNOME extension {UUID}, but extensions are switched off. Run this, "
            "and log in again:\n  gsettings set org.gnome.shell disable-user-extensions false"
        )
    return f"Installed the GNOME extension {UUID}. It starts at your next login."


def remove() -> str | None:
    """Undo `install`, under whichever desktop, and return a sentence if there was one."""
    if not _folder().exists():
        return None
    if shutil.which("gnome-shell"):
        _set_listed("enabled-extensions", False)
    try:
        shutil.rmtree(_folder())
    except OSError as error:
        raise GuardError(f"cannot remove {_folder()}: {error.strerror}") from None
    return f"Removed the GNOME extension {UUID}."


def _folder() -> Path:
    return user_data_path() / "gnome-shell" / "extensions" / UUID


def _write_extension(version: int) -> None:
    if version < FIRST_WITH_MODULES:
        ending, versions = "script.js", range(OLDEST, FIRST_WITH_MODULES)
    else:
        ending, versions = "module.js", range(FIRST_WITH_MODULES, version + VERSIONS_AHEAD + 1)
    parts = [(shipped("sensors") / "gnome" / name).read_text() for name in (*PARTS, ending)]
    metadata = {
        "uuid": UUID,
        "name": "Substitution Guard",
        "description": "Shows the guard's prompt, and its state in the panel. Tells the guard "
        "which application has the focus: its id, never a title.",
        "shell-version": list(map(str, versions)),
    }
    try:
        (_folder() / "icons").mkdir(parents=True, exist_ok=True)
        for name in icons.ICONS:
            (_folder() / "icons" / f"{name}.svg").write_text(icons.svg(name))
        (_folder() / "extension.js").write_text("\n".join(parts))
        (_folder() / "metadata.json").write_text(json.dumps(metadata, indent=2) + "\n")
    except OSError as error:
        raise GuardError(f"cannot write {_folder()}: {error.strerror}") from None


def _set_listed(key: str, is_listed: bool) -> None:
    listed = ast.literal_eval(_setting("get", key).removeprefix("@as "))
    if (UUID in listed) != is_listed:
        others = [uuid for uuid in listed if uuid != UUID]
        _setting("set", key, repr([*others, UUID] if is_listed else others))
        if (UUID in _setting("get", key)) != is_listed:  # With no bus, `set` only warns.
            raise GuardError(f"gsettings did not change {key}; run this in your GNOME session")


def _setting(verb: str, *arguments: str) -> str:
    return run("gsettings", verb, "org.gnome.shell", *arguments, patience=ANSWERS_WITHIN)
