"""The settings described: as JSON Schema for editors, and as the manual's table."""

from collections.abc import Iterator
from typing import Any

from .models import Profile
from .yaml_file import KeyPath

Schema = dict[str, Any]

_EXTENDS = {
    "type": "string",
    "description": "A shipped profile, or a file relative to this one. If absent, `balanced`.",
}


def profile_schema() -> Schema:
    """Describe a file as people write it: any key may be left out, and any section empty."""
    model = Profile.model_json_schema()
    schema = _as_written(model, model["$defs"])
    schema["properties"] = {"extends": _EXTENDS, **schema["properties"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _as_written(part: Schema, definitions: Schema) -> Schema:
    if "$ref" in part:
        part = definitions[part["$ref"].rpartition("/")[2]] | part
    kept = {k: v for k, v in part.items() if k not in ("$ref", "$defs", "required", "title")}
    if "properties" in kept:
        named = kept["properties"].items()
        kept["properties"] = {key: _as_written(value, definitions) for key, value in named}
    if "items" in kept:
        kept["items"] = _as_written(kept["items"], definitions)
    if kept.get("type") in ("object", "array") and "minItems" not in kept:
        kept["type"] = [kept["type"], "null"]
    return kept


def schema_at(schema: Schema, at: KeyPath) -> Schema:
    for key in at:
        schema = schema["items"] if isinstance(key, int) else schema["properties"][key]
    return schema


def settings(schema: Schema, at: KeyPath = ()) -> Iterator[tuple[KeyPath, Schema]]:
    """Yield every setting. The keys of a list's items are under the index 0."""
    for key, part in schema.get("properties", {}).items():
        if "properties" not in part:
            yield (*at, key), part
        yield from settings(part, (*at, key))
        yield from settings(part.get("items", {}), (*at, key, 0))


def settings_table() -> str:
    """Return a Markdown table, with the groups' common settings listed once."""
    rows: dict[str, str] = {}
    for at, part in settings(profile_schema()):
        meaning = part["description"]
        if "maximum" in part:
            meaning += f" From {part['minimum']:g} to {part['maximum']:g}."
        if choices := part.get("enum") or part.get("items", {}).get("enum"):
            meaning += f" Choices: {', '.join(f'`{name}`' for name in choices)}."
        if at[0] == "groups":
            at = ("groups", "NAME", *at[2:])
        rows[".".join(map(str, at)).replace(".0.", "[].")] = meaning
    lines = (f"| `{key}` | {meaning} |" for key, meaning in rows.items())
    return "\n".join(["| Key | Meaning |", "|---|---|", *lines])
