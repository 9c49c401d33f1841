"""Columns line up whatever the script, by the C library's own measure."""

import ctypes
import locale

import pytest

from substitution_guard.cli.views.layout import WIDTH, labelled, table
from substitution_guard.cli.views.output import wrapped_error

NAMES = [
    "plain",
    "罗技无线键盘",
    "\uff21\uff22",
    "ﾊﾝｶｸ",
    "e\u0301te\u0301",
    "🎹 keys",
    "\u1112\u1161\u11ab",
    "鍵" * 60,
]


@pytest.fixture
def drawn():
    before = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    yield lambda text: ctypes.CDLL(None).wcswidth(text, len(text))
    locale.setlocale(locale.LC_CTYPE, before)


def test_a_table_lines_up_and_fits(drawn):
    lines = table(("Name", "|"), [(name, f"|{name}") for name in NAMES])
    assert len({drawn(line.partition("|")[0]) for line in lines if "|" in line}) == 1
    assert max(map(drawn, lines)) <= WIDTH
    assert "".join(line.split()[-1] for line in lines).endswith(f"|{NAMES[-1]}")


def test_wrapped_text_fits_and_loses_nothing(drawn):
    text = " ".join(NAMES[:-1] * 6)
    for lines in (labelled([("Device", text)]), wrapped_error(f"Device : {text}").split("\n")):
        assert max(map(drawn, lines)) <= WIDTH
        assert " ".join(lines).split()[2:] == text.split()
