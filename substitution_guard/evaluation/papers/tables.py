"""Reading labelled tables: ARFF or CSV, plain or gzipped, with the class in the last column."""

import csv
import gzip
import io
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import arff  # type: ignore[import-untyped]
import numpy as np

from ...classifiers.arrays import Floats
from ...errors import BadInput

TABLE_NAME = re.compile(r"([^.].*)\.(arff|csv|tsv)(\.gz)?", re.IGNORECASE)
DELIMITERS = ",;\t|"
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})
# Weka ignores a range after a numeric type, and does not round what is declared an integer.
NUMERIC_TYPE = re.compile(r"(?i)\s(integer|real|numeric)\s*([\[(][^\])]*[\])])?\s*(%.*)?$")
# Digits in another spelling: a decimal comma, grouped thousands, a sign or a unit.
DRESSED_NUMBER = re.compile(r"[-+\u2212($€£\s]*\d[\d.,'\u2019\s]*[-)%$€£\s]*")
DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Line = tuple[int, list[str]]


class NoHeader(BadInput):
    """A CSV file starts with data, so nothing says what its columns are."""


@dataclass(frozen=True)
class Table:
    """Samples with their classes. A nominal column holds codes; NaN is missing."""

    rows: Floats
    nominal: tuple[int, ...]
    labels: tuple[str, ...]


def find_tables(folder: Path) -> dict[str, Path]:
    """Return the folder's tables by name, in alphabetical order."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise BadInput(f"{folder}: {error.strerror}") from None
    found: dict[str, Path] = {}
    for path in paths:
        if match := TABLE_NAME.fullmatch(path.name):
            # Copies in two formats stay apart.
            found[path.name if match[1] in found else match[1]] = path
    if not found:
        raise BadInput(f"{folder}: no .arff or .csv files, plain or .gz")
    return found


def read_table(path: Path) -> Table:
    """Read a table, leaving out rows without a class. Raises `BadInput` at the first fault."""
    is_arff = path.name.lower().removesuffix(".gz").endswith(".arff")
    try:
        text = _read_text(path)
        return _parse_arff(text) if is_arff else _parse_csv(text)
    except BadInput as error:
        raise type(error)(f"{path}, {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadInput(f"{path}: damaged gzip data ({error})") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def _read_text(path: Path) -> str:
    data = path.read_bytes()
    if path.suffix.lower() == ".gz":
        data = gzip.decompress(data)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"line {line}: not UTF-8 text; save the file as UTF-8") from None


def _parse_arff(text: str) -> Table:
    lines = [line.strip() for line in io.StringIO(text, newline=None)]
    unread = map(_plain_declaration, lines)
    try:
        parsed = arff.load(unread)
    except arff.ArffException as error:
        # Its own message fails to format when the offending text holds a percent sign.
        cause = re.sub(r",? (at|in) line %d", "", error.message).rstrip(".")
        raise BadInput(f"line {max(error.line, 1)}: {cause}") from None
    except (ValueError, IndexError, csv.Error):
        raise BadInput(f"line {len(lines) - len(list(unread))}: not valid ARFF") from None
    kinds = [kind for _, kind in parsed["attributes"]]
    nominal = [index for index, kind in enumerate(kinds[:-1]) if kind != "NUMERIC"]
    cells = [["" if cell is None else str(cell) for cell in row] for row in parsed["data"]]
    return _encode(cells, nominal, len(lines))


def _plain_declaration(line: str) -> str:
    if not line.startswith("@"):
        return line
    return NUMERIC_TYPE.sub(" numeric", line.replace("\t", " "))


def _parse_csv(text: str) -> Table:
    unquoted = re.sub(r'"[^"]*"', "", text[:100_000].lstrip())
    delimiter = max(DELIMITERS, key=unquoted.partition("\n")[0].count)
    lines = _split_csv(text, delimiter)
    first, header = next(lines, (1, []))
    if not header:
        raise BadInput("line 1: the file is empty")
    if sum(map(_is_number, header)) > len(header) / 2 and not _is_numbering(header):
        raise NoHeader(f"line {first}: expected column names, found data; add a header line")
    body = _with_decimal_points(list(lines)) if delimiter == ";" else list(lines)
    for number, cells in body:
        if len(cells) != len(header):
            raise BadInput(
                f"line {number}: {len(cells)} fields, but the header on line {first} "
                f"has {len(header)}"
            )
        if cells == header:
            raise BadInput(f"line {number}: the header appears again; remove it")
    # Spreadsheets and data frames leave unnamed columns: empty ones, and row numbers.
    named = [index for index, name in enumerate(header) if name]
    for index in sorted(set(range(1, len(header))) - set(named)):
        if any(cells[index] for _, cells in body):
            raise BadInput(f"line {first}: column {index + 1} has values but no name")
    nominal = [
        position
        for position, index in enumerate(named[:-1])
        if _is_nominal(header[index], [(number, cells[index]) for number, cells in body])
    ]
    rows = [[cells[index] for index in named] for _, cells in body]
    return _encode(rows, nominal, body[-1][0] if body else first)


def _split_csv(text: str, delimiter: str) -> Iterator[Line]:
    """Yield the lines that hold anything, with their numbers, as stripped cells."""
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise BadInput(f"line {reader.line_num}: {error}") from None


def _with_decimal_points(lines: list[Line]) -> list[Line]:
    """Respell decimal commas, if the file shows that they cannot be thousands' separators."""
    cells = {cell for _, row in lines for cell in row}
    commas = set(filter(DECIMAL_COMMA.fullmatch, cells))
    has_points = any("." in cell and _is_number(cell) for cell in cells)
    if has_points or all(map(THOUSANDS.fullmatch, commas)):
        return lines
    return [
        (number, [cell.replace(",", ".") if cell in commas else cell for cell in row])
        for number, row in lines
    ]


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _is_numbering(header: Sequence[str]) -> bool:
    """Whether the columns are named 0, 1, 2 and so on, as a data frame's are by default."""
    names = [name for name in header[:-1] if name]
    return len(names) > 2 and names in (
        [str(start + step) for step in range(len(names))] for start in (0, 1)
    )


def _is_nominal(name: str, column: Sequence[tuple[int, str]]) -> bool:
    """Whether a CSV column is text. Numbers read as text would silently spoil the results."""
    counts = Counter(cell for _, cell in column if cell.lower() not in MISSING)
    words = {cell for cell in counts if not _is_number(cell)}
    if not words:
        return False
    numbers = len(counts) - len(words)
    is_dressed = all(DRESSED_NUMBER.fullmatch(word) for word in words)
    # A few numbers among words are levels, such as 2, 4 and "more".
    is_stray = numbers > 5 * len(words) or sum(counts[word] for word in words) == 1 < numbers
    if is_dressed or is_stray:
        number, cell = next(entry for entry in column if entry[1] in words)
        raise BadInput(
            f"line {number}: {cell!r} in column {name!r} is not a plain number; "
            "write it like 1234.5, or ? if it is missing"
        )
    return True


def _encode(cells: Sequence[Sequence[str]], nominal: Sequence[int], last_line: int) -> Table:
    labelled = [row for row in cells if row[-1] not in ("", "?", "NA")]
    if not labelled or len(labelled[0]) < 2:
        raise BadInput(f"line {max(last_line, 1)}: no rows with attributes and a class")
    *columns, labels = zip(*labelled, strict=True)
    rows = np.empty((len(labelled), len(columns)))
    for index, column in enumerate(columns):
        values = {
            cell: code if index in nominal else float(cell)
            for code, cell in enumerate(dict.fromkeys(column))
            if cell.lower() not in MISSING
        }
        rows[:, index] = [values.get(cell, math.nan) for cell in column]
    return Table(rows, tuple(nominal), labels)
