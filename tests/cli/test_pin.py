"""Choosing a PIN."""

import pytest

from substitution_guard.storage.pin import why_guessable

from ..rigs.guard import PIN


@pytest.mark.parametrize(
    "pin",
    [
        *("1111", "1212", "112233", "123123", "12341234", "1221", "123321"),
        *("1234", "654321", "2580", "Qwerty", "1q2w3e4r", "1987"),
    ],
)
def test_these_are_among_the_first_guesses(pin):
    assert why_guessable(pin)


@pytest.mark.parametrize("pin", [PIN, "8305", "120946", "11235", "correct horse"])
def test_these_are_not(pin):
    assert why_guessable(pin) is None


def test_a_guessable_pin_is_taken_with_a_warning(guard):
    assert "easy to guess" in guard.ctl("pin", "set", stdin="1234").stderr
    assert guard.ctl("pin", "set", stdin=f"1234\n{PIN}").stderr == ""
