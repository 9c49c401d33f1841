"""The generated typists that the tests share."""

from substitution_guard.events import Key
from substitution_guard.groups.typing.generated import CODES, WORDS, Typist

__all__ = ["CODES", "OWNER", "STRANGER", "WORDS", "Typist", "injected"]

OWNER = Typist(1, hold=0.075, gap=0.13)
STRANGER = Typist(2, hold=0.135, gap=0.2)
# For after a passed PIN, which accepts whoever was typing.
ANOTHER = Typist(3, hold=0.3, gap=0.35)
QUICK = Typist(8, hold=0.04, gap=0.125)


def injected(keys, start=1_700_000_000.0, device="", gap=0.008):
    """Return text typed by a program."""
    letters = (" ".join(WORDS) * 20)[:keys]
    return [
        Key(start + gap * (index + part), CODES[letter], not part, device)
        for index, letter in enumerate(letters)
        for part in (0, 0.5)
    ]
