"""Saying what is wrong with a profile: the file, the line, the key, and what to write instead."""

import re
from collections.abc import Sequence

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..errors import suggest
from .schema import profile_schema, schema_at, settings
from .yaml_file import KeyPath, YamlFile, dotted

MOST_FAULTS = 20

_NUMBER_FAULTS = {"float_parsing", "float_type", "finite_number"}
_RANGE_FAULTS = {"greater_than_equal", "less_than_equal"}
_ADVICE = {
    "model_type": "expected indented lines of the form `key: value`, with the space",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "too_short": "the list is empty; name something, or remove the line",
    "string_type": "expected one name; put it in quotes if it has a colon or brackets",
}


def explain_faults(error: ValidationError, files: Sequence[YamlFile]) -> str:
    """`files` runs from the profile itself to the last that it extends."""
    return "\n".join(_explain(fault, files) for fault in error.errors()[:MOST_FAULTS])


def _explain(fault: ErrorDetails, files: Sequence[YamlFile]) -> str:
    at: KeyPath = fault["loc"]
    file = next((file for file in files if at in file.lines), files[0])
    cause = _cause(fault)
    if fault["type"] == "extra_forbidden" and (split := _split_number(at, file)):
        at, cause = split
    # A fault of a whole section is shown at a key that it names, in the nearest file to have one.
    for holder in [file] if at and isinstance(at[-1], int) else files:
        lines = holder.lines.items()
        if named := [line for path, line in lines if path[:-1] == at and f"{path[-1]} (" in cause]:
            return str(holder.fault(min(named), f"{dotted(at)}: {cause}"))
    return str(file.fault(file.lines.get(at, 1), f"{dotted(at)}: {cause}"))


def _cause(fault: ErrorDetails) -> str:
    kind, at, given = fault["type"], fault["loc"], fault["input"]
    if kind == "extra_forbidden":
        return f"unknown key; {_advice_on_key(at)}"
    if kind == "list_type":
        if at[-1] == "rules":
            return "expected a list; start each rule with `- `"
        return f"expected a list; write [{given if isinstance(given, str) else 'NAME'}]"
    if isinstance(given, str) and re.fullmatch(r"\d*,\d+ ?[smhd]?", given):
        return f"write {given.replace(',', '.')}, with a decimal point"
    if kind in _NUMBER_FAULTS | _RANGE_FAULTS:
        limits = schema_at(profile_schema(), at)
        return f"expected a number from {limits['minimum']:g} to {limits['maximum']:g}, such as 0.5"
    return _ADVICE.get(kind, fault["msg"].removeprefix("Value error, "))


def _advice_on_key(at: KeyPath) -> str:
    schema, key = profile_schema(), str(at[-1])
    if ":" in key:
        return "put a space after the colon"
    known = list(schema_at(schema, at[:-1])["properties"])
    # A right name at the wrong depth is a slip of indentation, not of spelling.
    homes = [path for path, _ in settings(schema) if path[-1] == key and 0 not in path]
    if len(homes) == 1:
        section = dotted(homes[0][:-1])
        return f"indent it under {section}" if section else "it belongs at the start of a line"
    return suggest(key, known)


def _split_number(at: KeyPath, file: YamlFile) -> tuple[KeyPath, str] | None:
    """Between braces, `weight: 0,5` reads as `weight: 0` and a key called 5."""
    keys = [path for path in file.lines if path[:-1] == at[:-1] and path]
    if not str(at[-1])[:1].isdigit() or at not in keys[1:]:
        return None
    return keys[keys.index(at) - 1], f"write a decimal point before {at[-1]}, not a comma"
