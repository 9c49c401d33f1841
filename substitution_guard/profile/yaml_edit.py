"""Changing values in a YAML file, and leaving its comments, layout and encoding alone."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from ..errors import BadInput
from .yaml_file import KeyPath, dotted, parse_yaml

Value = str | list[Any]


def with_values(path: Path, content: bytes, values: Mapping[tuple[str, ...], Value]) -> bytes:
    """Return the content with these set. Refuse if more would change, as through an alias."""
    expected = dict(_leaves(parse_yaml(path, content).data)) | dict(values.items())
    encoding = yaml.reader.Reader(content).encoding or "utf-8"
    text = content.decode(encoding)
    with suppress(BadInput, UnicodeError, yaml.YAMLError):
        # Last first, since a new key goes to the top of its section.
        for at, value in reversed(list(values.items())):
            start, end, new = _edit(text, at, value)
            text = text[:start] + new.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
        content = text.encode(encoding)
        if dict(_leaves(parse_yaml(path, content).data)) == expected:
            return content
    wanted = ", ".join(f"{dotted(at)} to {value}" for at, value in values.items())
    raise BadInput(f"{path} cannot be rewritten safely; set {wanted} with `guardctl profile edit`")


def _as_yaml(value: Value | dict[str, Any]) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_as_yaml(part)}' for key, part in value.items())}}}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, str) and re.fullmatch(r"[\w./][\w./-]*", value):
        return value
    return json.dumps(value, ensure_ascii=False)


def _leaves(data: object, at: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, (*at, key))
    elif data is not None:
        yield at, data


def _edit(text: str, at: Sequence[str], new: Value) -> tuple[int, int, str]:
    """Return the span to replace, and what to put there."""
    node, value = yaml.compose(text, yaml.SafeLoader), _as_yaml(new)
    indent, in_flow = 0, False
    while at and isinstance(node, yaml.MappingNode):
        in_flow = bool(node.flow_style)
        found = next((pair for pair in node.value if pair[0].value == at[0]), None)
        if found is None:
            return _new_key(text, node, at, value)
        node, at, indent = found[1], at[1:], found[0].start_mark.column + 2
        if not at and isinstance(node, yaml.SequenceNode) and not node.flow_style:
            return _new_items(text, found[0], node, new)
    if node is None or not indent:  # The file sets nothing yet.
        gap = "\n" if text.strip("\ufeff") and not text.endswith("\n") else ""
        return len(text), len(text), f"{gap}{_block(at, value, 0)}\n"
    start, end = node.start_mark.index, node.end_mark.index
    if at and start == end and not in_flow:  # A section with nothing in it but comments.
        line_end = _line_end(text, start)
        return line_end, line_end, f"\n{_block(at, value, indent)}"
    return start, end, " " * (start == end) + (f"{{{_flow(at, value)}}}" if at else value)


def _new_items(
    text: str, key: yaml.Node, old: yaml.SequenceNode, new: Value
) -> tuple[int, int, str]:
    """An item that stays keeps its lines, with the comments above and beside it."""
    start, ends = key.end_mark.index, [_end_of(text, item) for item in old.value]
    if not (new and isinstance(new, list)):
        return start, ends[-1], f": {_as_yaml(new)}"
    spans = pairwise([start := _line_end(text, start), *ends])
    lines = [text[first:last].replace("\r\n", "\n") for first, last in spans]
    items = [yaml.load(yaml.serialize(item), yaml.BaseLoader) for item in old.value]
    dash = f"\n{' ' * old.start_mark.column}- "
    written = (lines[items.index(one)] if one in items else dash + _as_yaml(one) for one in new)
    return start, ends[-1], "".join(written)


def _end_of(text: str, node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return _line_end(text, node.end_mark.index)


def _line_end(text: str, at: int) -> int:
    return at + len((text[at:].splitlines() or [""])[0])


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
