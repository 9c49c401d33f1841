"""A YAML file as plain data that remembers which line each key was on."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ..errors import BadInput

LARGEST_FILE = 1 << 18
MOST_VALUES = 10_000
# An escape can spell these, but no path, argument or message can hold them.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")

KeyPath = tuple[str | int, ...]


@dataclass
class YamlFile:
    """Scalars stay text for the schema to read, so that `000000` or `no` keep their spelling."""

    path: Path
    content: bytes
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[KeyPath, int] = field(default_factory=dict)

    def fault(self, line: int, cause: str) -> BadInput:
        return BadInput(f"{self.path}, line {line}: {cause}")


def dotted(at: KeyPath) -> str:
    return ".".join(map(str, at))


def read_yaml(path: Path) -> YamlFile:
    try:
        with path.open("rb") as stream:
            return parse_yaml(path, stream.read(LARGEST_FILE + 1))
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def parse_yaml(path: Path, content: bytes) -> YamlFile:
    file = YamlFile(path, content)
    if len(content) > LARGEST_FILE:
        raise BadInput(f"{path}: larger than {LARGEST_FILE:,} bytes")
    try:
        root = yaml.compose(content, yaml.SafeLoader)
        data = None if root is None else _plain(root, (), file)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise file.fault(line, _syntax_fault(error, content, line)) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise file.fault(line, f"not UTF-8 text ({error.reason}); save it as UTF-8") from None
    except RecursionError:
        raise BadInput(f"{path}: nested too deeply") from None
    if not isinstance(data, dict | None):
        raise file.fault(1, "expected lines of the form `key: value`, with the space")
    file.data = data or {}
    return file


def _syntax_fault(error: yaml.MarkedYAMLError, content: bytes, line: int) -> str:
    cause = ", ".join(filter(None, (error.context, error.problem)))
    if "'\\t'" in cause:
        cause = "a tab, which YAML does not allow here; use spaces"
    elif "alias" in cause:
        cause += "; put a name that starts with * in quotes"
    elif "mapping values" in cause or "block" in cause:
        cause += "; check the indentation, and that a space follows each colon"
    text = b"".join(content.splitlines()[line - 1 : line])
    key = re.match(rb"[\s-]*(\w+):", text)
    return f"{key[1].decode()}: {cause}" if key else cause


def _plain(node: yaml.Node, at: KeyPath, file: YamlFile) -> object:
    line = file.lines.setdefault(at, node.start_mark.line + 1)
    if len(file.lines) > MOST_VALUES:  # Aliases can make a small file stand for a huge one.
        raise file.fault(line, f"more than {MOST_VALUES:,} values, with aliases written out")
    if isinstance(node, yaml.ScalarNode):
        if _NOT_TEXT.search(node.value):
            raise file.fault(line, f"{dotted(at)}: it holds a NUL or half a character; remove that")
        return None if node.tag == "tag:yaml.org,2002:null" else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*at, index), file) for index, item in enumerate(node.value)]
    mapping = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise file.fault(line, "a key must be a name")
        here = (*at, key.value)
        if key.value in mapping:
            cause = f"already set on line {file.lines[here]}; merge the two, or remove one"
            raise file.fault(line, f"{dotted(here)}: {cause}")
        file.lines[here] = line
        mapping[key.value] = _plain(value, here, file)
    return mapping
