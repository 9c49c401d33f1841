"""Whose hands are known besides the owner's usual ones. Each has models of their own."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

import numpy as np

from ..classifiers.arrays import Arrays, nest, nest_each, unnest
from ..errors import BadInput
from ..groups.catalogue import GROUPS
from ..groups.group import Group

# The owner's usual hands; those that a PIN has accepted for now; and all the others, in the store.
OWNER, ACCEPTED, PEOPLE = "owner", "accepted", "people"
HANDS = [name for name, spec in GROUPS.items() if spec.rank]
# Each one that is trusted lets a few more strangers through.
MOST_TRUSTED, MOST_UNTRUSTED = 6, 3
# A way of typing is trusted once it has earned the PIN on this many days, each this far apart.
DAYS_TO_TRUST, ANOTHER_DAY = 3, 16 * 3600.0

LONGEST_NAME = 40
_NAME = re.compile(r"\w([\w .'\N{RIGHT SINGLE QUOTATION MARK}-]*[\w.])?")
_RESERVED = re.compile(rf"{OWNER}|{ACCEPTED}|way-\d+", re.IGNORECASE)

MakeGroup = Callable[[str, Arrays | None], Group]


def _is_name(name: str) -> bool:
    """Accents, and the vowels of many scripts, are marks and not letters."""
    letters = "".join(c for c in name if not unicodedata.category(c).startswith("M"))
    return len(name) <= LONGEST_NAME and bool(_NAME.fullmatch(letters))


class Person:
    """Somebody whom the owner has named, or else a *way* of typing that a PIN was given for."""

    def __init__(self, make: MakeGroup, stored: Arrays) -> None:
        self.groups = {name: make(name, unnest(name, stored) or None) for name in HANDS}
        # When a way has earned the PIN.
        self.days: list[float] = stored["days"].tolist() if stored else []

    @property
    def is_trusted(self) -> bool:
        return not 0 < len(self.days) < DAYS_TO_TRUST

    def earn(self, t: float) -> None:
        if all(abs(t - day) >= ANOTHER_DAY for day in self.days):
            self.days.append(t // 3600 * 3600)

    def dump(self) -> Arrays:
        begun = {name: group for name, group in self.groups.items() if group.progress}
        return {"days": np.array(self.days, float), **nest_each(begun)}


class People(dict[str, Person]):
    def __init__(self, make: MakeGroup, stored: Arrays | None) -> None:
        self._make = make
        for number, name in enumerate(stored["names"].tolist() if stored else ()):
            if not _is_name(name) or name in (OWNER, ACCEPTED):
                raise ValueError("a person's name is not one that can be given")
            self[name] = Person(make, unnest(str(number), stored or {}))
        if len(self) > MOST_TRUSTED + MOST_UNTRUSTED:
            raise ValueError("there are too many people")

    def dump(self) -> Arrays:
        arrays = {"names": np.array(list(self), dtype=str)}
        for number, person in enumerate(self.values()):
            arrays |= nest(str(number), person.dump())
        return arrays

    @property
    def trusted(self) -> dict[str, Person]:
        return {name: person for name, person in self.items() if person.is_trusted}

    def stranger(self) -> Person:
        return Person(self._make, {})

    def spelt(self, name: str) -> str:
        """Return the name as it is listed, if it is, in whatever case."""
        return next((known for known in self if known.casefold() == name.casefold()), name)

    def add(self, name: str, way: str | None = None) -> Person:
        """Trust somebody, if they are not trusted yet. They may start from a way's models."""
        if (name := self.spelt(name)) in self and way is None and not self[name].days:
            return self[name]
        if not _is_name(name) or _RESERVED.fullmatch(name) or name in self:
            raise BadInput(
                f"{name[:50]!r} cannot be a new name. Use up to {LONGEST_NAME} letters, digits "
                f"and spaces, but not {OWNER}, {ACCEPTED} or a name that is listed"
            )
        if len(self.trusted.keys() - {way}) >= MOST_TRUSTED:
            raise BadInput(f"at most {MOST_TRUSTED} can be trusted; `guardctl people` lists them")
        person = self[name] = self.stranger() if way is None else self.pop(way)
        person.days = []
        return person

    def note(self, way: Person) -> str:
        """Keep a new way in case it comes again, and return its name."""
        self._keep_untrusted(MOST_UNTRUSTED - 1)
        name = next(name for number in count(1) if (name := f"way-{number}") not in self)
        self[name] = way
        return name

    def disown(self, t: float) -> None:
        """The PIN of that day was given for somebody else."""
        for name, way in [*self.items()]:
            if way.days:
                way.days = [day for day in way.days if abs(t - day) >= ANOTHER_DAY]
                if not way.days:
                    del self[name]
        self._keep_untrusted(MOST_UNTRUSTED)

    def _keep_untrusted(self, most: int) -> None:
        untrusted = sorted(self.keys() - self.trusted.keys(), key=lambda n: self[n].days[-1])
        for name in untrusted[:-most]:
            del self[name]
