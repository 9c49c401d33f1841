"""Finding a profile, and following what it extends."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import BadInput, suggest
from ..shipped import shipped
from .faults import explain_faults
from .models import Profile, Rule
from .yaml_file import KeyPath, YamlFile, parse_yaml, read_yaml

DEFAULT = "balanced"


def shipped_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("profiles").glob("*.yaml"))}


def own_profile(path: Path) -> str:
    """Return what to load when no profile is named."""
    with suppress(PermissionError):  # A folder that cannot be entered may hold one.
        if not path.exists():
            return DEFAULT
    return str(path)


@dataclass(frozen=True)
class Resolved:
    profile: Profile
    # The file itself, what it extends, and so on down to the default.
    files: list[YamlFile]

    def origin(self, at: KeyPath) -> YamlFile:
        """Return the file whose value for this setting counts."""
        return next((file for file in self.files if at in file.lines), self.files[-1])


def load_profile(name_or_file: str | Path = DEFAULT) -> Profile:
    """Load a shipped profile by name, or a file. Raises `BadInput` if it is not valid."""
    return resolve_profile(name_or_file).profile


def resolve_profile(name_or_file: str | Path, content: bytes | None = None) -> Resolved:
    """Given `content`, see what the file would mean if it held that."""
    if content is None:
        files = _lineage(read_yaml(_find(str(name_or_file), Path())))
    else:
        files = _lineage(parse_yaml(Path(name_or_file), content))
    return _resolve(files)


def check_change(path: Path, saved: bytes, changed: bytes) -> None:
    """Raise `BadInput` if `changed` is not valid, with the lines that its keys have as `saved`."""
    file = parse_yaml(path, changed)
    file.lines |= parse_yaml(path, saved).lines
    _resolve(_lineage(file))


def _resolve(files: list[YamlFile]) -> Resolved:
    merged: dict[str, Any] = {}
    for file in reversed(files):
        merged = _overlay(merged, file.data)
    merged.pop("extends", None)
    profile = _validate(merged, files)
    rules: list[Rule] = []
    for at, file in reversed(list(enumerate(files))):
        if own := (file.data.get("policy") or {}).get("rules"):
            # Each list is checked by itself, so that a fault is found at its line.
            listed = _validate(_overlay(merged, {"policy": {"rules": own}}), files[at:])
            rules += [rule for rule in listed.policy.rules if rule not in rules]
    names, dropped = [rule.name for rule in rules if rule.name], profile.policy.drop_rules
    for name in dropped:
        if name not in names:
            file = Resolved(profile, files).origin(key := ("policy", "drop_rules"))
            raise file.fault(file.lines[key], f"no rule is called {name}; {suggest(name, names)}")
    return Resolved(profile.with_policy(rules=[r for r in rules if r.name not in dropped]), files)


def _validate(merged: dict[str, Any], files: list[YamlFile]) -> Profile:
    try:
        return Profile.model_validate(merged)
    except ValidationError as error:
        raise BadInput(explain_faults(error, files)) from None


def profile_from_dump(dump: object) -> Profile:
    """Rebuild a profile from `model_dump`. Settings that it is too old to have get the default."""
    if not isinstance(dump, dict):
        raise BadInput("expected a profile's settings")
    try:
        return Profile.model_validate(_overlay(load_profile().model_dump(), dump))
    except ValidationError as error:
        raise BadInput(f"not a valid profile: {error.errors()[0]['msg']}") from None


def _overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        # A section whose lines are all commented out changes nothing.
        if isinstance(base.get(key), dict) and isinstance(value, dict | None):
            merged[key] = _overlay(base[key], value or {})
        else:
            merged[key] = value
    return merged


def _find(name: str, beside: Path) -> Path:
    known = shipped_profiles()
    if name in known:
        return known[name]
    # Path's own methods raise on a name that is too long, or on ~nobody.
    if os.path.exists(path := beside / os.path.expanduser(name)):  # noqa: PTH110, PTH111
        return path
    raise BadInput(f"{name} is neither a file nor a shipped profile; {suggest(name, known)}")


def _lineage(first: YamlFile) -> list[YamlFile]:
    root = _find(DEFAULT, Path()).resolve()
    files = [first]
    while (child := files[-1]).path.resolve() != root:
        line = child.lines.get(("extends",), 1)
        name = child.data.get("extends") or DEFAULT
        if not isinstance(name, str):
            raise child.fault(line, "extends: expected one profile's name or file")
        try:
            parent = _find(name, child.path.parent)
        except BadInput as error:
            raise child.fault(line, f"extends: {error}") from None
        if any(parent.resolve() == file.path.resolve() for file in files):
            raise child.fault(line, f"extends: {name} leads back to this file; extend another")
        files.append(read_yaml(parent))
    return files
