"""A corpus on disk: `SET/PERSON/enroll/`, `owner/` and perhaps `impostor/`, each holding traces."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..errors import BadInput
from ..events import Event, Motion
from ..groups.catalogue import GROUPS
from ..groups.spec import GroupSpec
from ..storage.traces.reader import read_trace
from ..timeline import Timeline

# People are dealt into thirds in the order of their names. No setting is chosen on the last third.
THIRDS = {"tuning": (0, 1), "held-out": (2,), "all": (0, 1, 2)}


@dataclass(frozen=True)
class Person:
    name: str
    enroll: tuple[Path, ...]
    later: tuple[Path, ...]
    impostor: tuple[Path, ...]

    @property
    def traces(self) -> tuple[Path, ...]:
        return self.enroll + self.later

    @property
    def later_events(self) -> Iterator[list[Event]]:
        return map(events_of, self.later)

    @property
    def free_text(self) -> tuple[Path, ...]:
        """The later traces, without any copied text if their names tell which is which."""
        return tuple(path for path in self.later if "free" in path.name) or self.later


@dataclass(frozen=True)
class DataSet:
    name: str
    group: GroupSpec
    people: tuple[Person, ...]
    names_devices: bool

    @property
    def is_labelled(self) -> bool:
        return any(person.impostor for person in self.people)

    def in_thirds(self, thirds: Collection[int]) -> tuple[Person, ...]:
        return tuple(person for n, person in enumerate(self.people) if n % 3 in thirds)


def find_sets(folder: Path) -> list[DataSet]:
    """Return the sets in a folder, or the folder itself if it is one."""
    sets = [found for path in (folder, *sorted(folder.glob("*/"))) if (found := _read_set(path))]
    if not sets:
        raise BadInput(f"{folder}: no traces under SET/PERSON/enroll/ and SET/PERSON/owner/")
    return sets


@lru_cache(maxsize=256)
def events_of(path: Path) -> list[Event]:
    return list(map(Timeline().place, read_trace(path)))


def sitting_of(path: Path) -> str:
    """Traces of one sitting are named alike, as `s1-free` and `s1-copy` are."""
    return path.name.partition("-")[0]


def recorded(person: Person) -> Iterator[list[Event]]:
    """Yield all that a prior may learn of the person, on one timeline."""
    timeline = Timeline()
    for path in person.traces:
        yield list(map(timeline.place, read_trace(path)))


def _read_set(folder: Path) -> DataSet | None:
    everyone = (
        Person(path.name, *(_traces(path / part) for part in ("enroll", "owner", "impostor")))
        for path in sorted(folder.glob("*/"))
    )
    tested = tuple(person for person in everyone if person.later)
    people = tuple(person for person in tested if person.enroll) or tested
    if not people:
        return None
    events = list(read_trace(people[0].traces[0]))
    kinds = [type(event) for event in events]
    if not (people[0].enroll or Motion in kinds):  # A snatch alone is judged with no model.
        return None
    group = max(GROUPS.values(), key=lambda group: sum(map(kinds.count, group.kinds)))
    names_devices = any(getattr(event, "device", "") for event in events)
    return DataSet(folder.resolve().name, group, people, names_devices)


def _traces(folder: Path) -> tuple[Path, ...]:
    return tuple(sorted(folder.glob("[!.]*.jsonl*")))
