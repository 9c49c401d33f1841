"""The PIN, as a salted scrypt hash that carries its own parameters."""

import os
import re
import unicodedata
from typing import NamedTuple, Self

from ..errors import BadInput
from . import scrypt

SHORTEST, LONGEST = 4, 128
# n, r and p: 16 MB, and about a fifth of a second.
_COST = (2**14, 8, 5)
# Counting, and lines on a keyboard or a keypad. Each is tried backwards too.
_RUNS = (
    *("01234567890123456789", "13579", "024680", "147258369", "2580", "159753", "789456123"),
    *("abcdefghijklmnopqrstuvwxyz", "qwertyuiop", "qwertz", "azerty", "asdfghjkl", "zxcvbnm"),
    *("password", "letmein", "abc123", "1q2w3e4r5t", "1qaz2wsx"),
)


class Shape(NamedTuple):
    """Enough to find the one guess in an entry that begins with the end of a sentence."""

    length: int
    is_digits: bool

    @classmethod
    def of(cls, pin: str) -> Self:
        return cls(len(unicodedata.normalize("NFC", pin)), pin.isdigit())

    def guess_in(self, entry: str) -> str | None:
        end = unicodedata.normalize("NFC", entry)[-self.length :]
        return end if Shape.of(end) == self else None


def check_pin_form(pin: str) -> None:
    if not SHORTEST <= len(pin) <= LONGEST or not pin.isprintable():
        raise BadInput(f"a PIN has {SHORTEST} to {LONGEST} printable characters")


def why_guessable(pin: str) -> str | None:
    """Say why a stranger would try this one early, if they would."""
    text = pin.lower()
    if re.fullmatch(r"(.{1,4})\1+|((.)\3+){2,3}", text) or text == text[::-1]:
        return "it repeats itself"
    if any(text in run or text[::-1] in run for run in _RUNS):
        return "it is a well-known run of keys"
    return "it looks like a year" if re.fullmatch(r"19\d\d|20[0-3]\d", text) else None


def hash_pin(pin: str) -> str:
    check_pin_form(pin)
    salt = os.urandom(16).hex()
    return "$".join(["scrypt", *map(str, _COST), salt, scrypt.digest(pin, salt, *_COST)])


def pin_matches(pin: str, stored: str) -> bool:
    _, n, r, p, salt, digest = stored.split("$")
    return scrypt.matches(digest, pin, salt, int(n), int(r), int(p))
