"""The owner's own profile.yaml: changing it, and putting it in force."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..control.protocol import ReadProfile, Status, UseProfile
from ..durations import exact
from ..engine.patterns import is_listed
from ..errors import BadInput, GuardError
from ..platforms.host.programs import at_home
from ..profile.files import (
    DEFAULT,
    Resolved,
    check_change,
    load_profile,
    own_profile,
    profile_from_dump,
    resolve_profile,
    shipped_profiles,
)
from ..profile.models import Profile, Section
from ..profile.yaml_edit import Value, with_values
from ..profile.yaml_file import KeyPath, dotted, read_yaml
from ..storage.paths import SYSTEM_PROFILES, Home, make_private
from .client import Client
from .views.layout import wrapped
from .views.output import echo_error, echo_lines, echo_wrapped
from .views.wording import printable
from .writing import write_privately

DURATIONS = ("pin_deadline", "keep", "absence")


def settings_of(section: Section, at: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each setting as plain data."""
    for key, value in section:
        if isinstance(value, Section):
            yield from settings_of(value, (*at, key))
        elif key == "rules":
            yield (*at, key), [{name: part for name, part in rule if part} for rule in value]
        else:
            yield (*at, key), value


def as_written(at: KeyPath, value: Any) -> str:
    if at[-1] in DURATIONS:
        return exact(value)
    if isinstance(value, list):
        return f"[{', '.join(as_written(at, item) for item in value)}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{k}: {as_written(at, v)}' for k, v in value.items())}}}"
    if isinstance(value, str) and value.replace("_", "").isalnum():
        return value
    return f"{value:.12g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def differences(old: Profile, new: Profile) -> Iterator[str]:
    before = dict(settings_of(old))
    for at, value in settings_of(new):
        if at[-1] == "rules":  # The whole list would bury the change.
            for sign, rules, others in (("-", before[at], value), ("+", value, before[at])):
                for rule in (rule for rule in rules if rule not in others):
                    yield from wrapped(f"{dotted(at)}: {sign} {as_written(at, rule)}", "  ")
        elif value != before[at]:
            change = f"{as_written(at, before[at])} -> {as_written(at, value)}"
            yield from wrapped(f"{dotted(at)}: {change}", "  ")


def in_force(client: Client) -> tuple[Profile, str]:
    """Return the profile that the guard goes by, or will once started, and its source."""
    found = client.ask(ReadProfile())
    return profile_from_dump(found["settings"]), found["source"]


def own_content(client: Client) -> bytes:
    """Return the file, or a first one: it extends what is in force, and lists every default."""
    if client.home.profile.exists():
        return read_yaml(client.home.profile).content
    lines = [
        "# Your profile. It says only what differs from the one that it extends.",
        "# Below are balanced's settings: remove the # from any that you change.",
        f"extends: {DEFAULT}",
    ]
    for line in shipped_profiles()[DEFAULT].read_text().splitlines()[1:]:
        text = line.lstrip()
        is_setting = text and not text.startswith("#") and not (text == line and text[-1] == ":")
        lines.append(line.replace(text, f"#{text}") if is_setting else line)
    content = "\n".join([*lines, ""]).encode()
    _, source = in_force(client)
    is_there = source in shipped_profiles() or Path(source).is_file()
    return with_values(client.home.profile, content, extending(source)) if is_there else content


def extending(name: str) -> dict[tuple[str, ...], str]:
    parent = name if name in shipped_profiles() else str(Path(name).expanduser().absolute())
    return {("extends",): parent}


def changed_content(client: Client, values: Mapping[tuple[str, ...], Value]) -> bytes:
    saved = own_content(client)
    changed = with_values(client.home.profile, saved, values)
    check_change(client.home.profile, saved, changed)
    return changed


def put_in_force(client: Client, content: bytes | None) -> Resolved:
    """Approve the owner's file, first replacing it with any `content`. Else change nothing."""
    source = own_profile(client.home.profile) if content is None else str(client.home.profile)
    resolved = resolve_profile(source, content)
    # Shown before the PIN is asked for, since somebody else may have edited the file.
    with suppress(BadInput):  # The file that is being mended.
        if changes := list(differences(in_force(client)[0], resolved.profile)):
            echo_lines(["Changes:", *changes])
    warn_of_missing_programs(resolved.profile)
    client.authorise()
    if content is not None:
        make_folder(client.home)
        # The service reads root's.
        mode = 0o644 if client.home.profile.parent == SYSTEM_PROFILES else 0o600
        write_privately(client.home.profile.resolve(), content, mode)
    fate = client.ask(UseProfile(resolved.profile.model_dump(), source))
    if fate == "unsaved":
        echo_error("the guard cannot save, so a restart may undo this: guardctl status")
    when = {"stored": " once the guard starts", "waiting": " once the alarm or the lock is over"}
    echo_wrapped(f"{source} is in force{when.get(fate, '')}")
    return resolved


def make_folder(home: Home) -> None:
    if not home.profile.parent.exists():
        make_private(home.profile.parent)


def warn_of_missing_programs(chosen: Profile) -> None:
    """It is no fault: the profile may be for another machine."""
    for key, command in chosen.response.commands().items():
        if not shutil.which(program := at_home(command)[0]):
            fault = "is not executable" if os.path.isfile(program) else "does not exist"  # noqa: PTH113
            echo_error(f"response.{key} will not run here: {program} {fault}")


def apps_seen(client: Client) -> list[str]:
    with suppress(GuardError, OSError):
        return list(client.ask(Status())["apps_seen"])
    return []


def warn_of_unseen_apps(client: Client, patterns: Iterable[str]) -> None:
    """A misspelt name would never match. But it may be that of one that has not been open."""
    seen = {name.lower(): name for name in apps_seen(client)}
    for pattern in patterns if seen else ():
        if not any(is_listed(name, [pattern]) for name in seen):
            text = pattern.lower().strip("*")
            close = [name for name in seen if text in name] or get_close_matches(text, seen)
            advice = f"did you mean {seen[close[0]]}?" if close else "`guardctl protect` lists them"
            echo_error(printable(f"no application called {pattern} has been seen lately; {advice}"))


def chosen_profile(home: Home, name: str | None) -> Profile:
    return load_profile(name or own_profile(home.profile))
