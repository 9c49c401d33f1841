"""Changing values in a YAML file, and leaving its comments, layout and encoding alone."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from ..errors import BadInput
from .yaml_file import KeyPath, dotted, parse_yaml


def with_values(
    path: Path, content: bytes, values: Mapping[tuple[str, ...], str | list[str]]
) -> bytes:
    """Return the content with these set. Refuse if more would change, as through an alias."""
    expected = dict(_leaves(parse_yaml(path, content).data)) | dict(values.items())
    encoding = yaml.reader.Reader(content).encoding or "utf-8"
    text = content.decode(encoding)
    with suppress(BadInput, UnicodeError, yaml.YAMLError):
        # Last first, since a new key goes to the top of its section.
        for at, value in reversed(list(values.items())):
            start, end, new = _edit(text, at, _as_yaml(value))
            text = text[:start] + new.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
        content = text.encode(encoding)
        if dict(_leaves(parse_yaml(path, content).data)) == expected:
            return content
    wanted = ", ".join(f"{dotted(at)} to {value}" for at, value in values.items())
    raise BadInput(f"{path} cannot be rewritten safely; set {wanted} with `guardctl profile edit`")


def _as_yaml(value: str | list[str]) -> str:
    if isinstance(value, str) and re.fullmatch(r"[\w./][\w./-]*", value):
        return value
    return json.dumps(value, ensure_ascii=False)


def _leaves(data: object, at: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, (*at, key))
    elif data is not None:
        yield at, data


def _edit(text: str, at: Sequence[str], value: str) -> tuple[int, int, str]:
    """Return the span to replace, and what to put there."""
    node = yaml.compose(text, yaml.SafeLoader)
    indent, in_flow = 0, False
    while at and isinstance(node, yaml.MappingNode):
        in_flow = bool(node.flow_style)
        found = next((pair for pair in node.value if pair[0].value == at[0]), None)
        if found is None:
            return _new_key(text, node, at, value)
        node, at, indent = found[1], at[1:], found[0].start_mark.column + 2
        if not at and isinstance(node, yaml.SequenceNode) and not node.flow_style:
            # Its own end lies past the comments that follow it.
            return found[0].end_mark.index, node.value[-1].end_mark.index, f": {value}"
    if node is None or not indent:  # The file sets nothing yet.
        gap = "\n" if text.strip("\ufeff") and not text.endswith("\n") else ""
        return len(text), len(text), f"{gap}{_block(at, value, 0)}\n"
    start, end = node.start_mark.index, node.end_mark.index
    if at and start == end and not in_flow:  # A section with nothing in it but comments.
        line_end = start + len((text[start:].splitlines() or [""])[0])
        return line_end, line_end, f"\n{_block(at, value, indent)}"
    return start, end, " " * (start == end) + (f"{{{_flow(at, value)}}}" if at else value)


def _new_key(
    text: str, mapping: yaml.MappingNode, at: Sequence[str], value: str
) -> tuple[int, int, str]:
    if mapping.flow_style:
        start = text.index("{", mapping.start_mark.index) + 1
        return start, start, _flow(at, value) + ", " * bool(mapping.value)
    first = mapping.value[0][0].start_mark
    lines = text[: first.index - first.column].splitlines(keepends=True)
    # An indented comment belongs to the key under it; one in the margin may head the file.
    while first.column and lines and lines[-1].lstrip().startswith("#"):
        lines.pop()
    start = sum(map(len, lines))
    return start, start, f"{_block(at, value, first.column)}\n"


def _block(at: Sequence[str], value: str, indent: int) -> str:
    keys = (f"{' ' * (indent + 2 * depth)}{key}:" for depth, key in enumerate(at))
    return "\n".join(keys) + f" {value}"


def _flow(at: Sequence[str], value: str) -> str:
    return f"{at[0]}: {{{_flow(at[1:], value)}}}" if at[1:] else f"{at[0]}: {value}"
