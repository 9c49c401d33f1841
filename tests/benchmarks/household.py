"""A home as large as use makes one: five people, sixteen devices and a full history."""

import random
import time
from collections.abc import Iterator

from substitution_guard.engine.belief import WARY_FOR
from substitution_guard.engine.causes import AlarmRecord
from substitution_guard.events import Event
from substitution_guard.groups.devices import MOST_DEVICES
from substitution_guard.storage.history import MOST_ENTRIES, PASSED, UNLOCKED, Entry, History
from substitution_guard.storage.journal import VISIT, note
from substitution_guard.storage.packing import stored_owner, with_models
from substitution_guard.storage.paths import Home
from substitution_guard.storage.store import Store

from ..generated.apps import DAY, HOUR
from ..generated.person import HAND
from ..generated.pointer import Hand
from ..generated.typing import OWNER, Typist

OTHERS = ("Ana", "Ben", "Cho", "Dev")
# The longest that a profile can keep the history. Of a year, no more is left.
KEPT_DAYS = 90
SITTINGS_A_DAY = 5


def add_people_and_devices(home: Home) -> None:
    """The owner gets as many keyboards and pointers as are kept, and the others one of each."""
    store = Store(home.store)
    owner = stored_owner(contents := store.read())
    for number in range(MOST_DEVICES):
        owner.enroll(map(owner.sample, _hands(OWNER, HAND, number)))
    for number, name in enumerate(OTHERS, 10):
        typist = Typist(number, hold=0.01 * number, gap=0.015 * number)
        traces = _hands(typist, Hand.generated(number), 0)
        owner.enroll(map(owner.sample, traces), owner.people.add(name))
    assert store.replace_models(with_models(contents, owner, ("typing", "pointer", "people")))


def _hands(typist: Typist, hand: Hand, number: int) -> Iterator[list[Event]]:
    yield typist.events(4000, number, device=f"Keyboard {number}")
    yield hand.events(300, number, device=f"Mouse {number}")


def fill_history(home: Home, days: int = KEPT_DAYS) -> None:
    """Each sitting ends in an alarm, with a visit and an entry in the journal."""
    chance, entries, alarms, notes = random.Random(0), [], [], []
    first = int(time.time() - days * DAY + HOUR)
    for sitting in range(days * SITTINGS_A_DAY):
        day, turn = divmod(sitting, SITTINGS_A_DAY)
        began = first + int(day * DAY + 2 * turn * HOUR)
        entries += _sitting(began, MOST_ENTRIES // (KEPT_DAYS * SITTINGS_A_DAY), chance)
        # After a recent one that was not passed, `require` would ask.
        is_refused = not turn and began < time.time() - WARY_FOR - DAY
        alarms.append(
            alarm := _alarm(f"a{sitting:05x}", entries[-2], "locked" if is_refused else "passed")
        )
        seen = {"seconds": 20, "keys": 40, "clicks": 2, "apps": ["Editor"], "is_told": True}
        notes.append(note(VISIT, t=began, **seen, ended="alarm", alarm=alarm["id"]))
        notes.append(note("pause", t=began, seconds=900))
    History(home.history).write(entries, alarms, 0, notes)


def _sitting(t: int, length: int, chance: random.Random) -> Iterator[Entry]:
    yield Entry(t, UNLOCKED, 0.982)
    falling = (0.9, 0.7, 0.4, 0.2)
    for confidence in (*[0.982] * (length - len(falling) - 2), *falling):
        pause = chance.randrange(10, 200) if chance.random() < 0.03 else 0
        t += 3 + pause
        u = chance.betavariate(*((20, 1) if confidence > 0.9 else (1, 5)))
        group = chance.choice(("typing", "pointer"))
        yield Entry(t, group, confidence, u, chance.uniform(1, 5), True, pause, 0.35)
    yield Entry(t + 1, PASSED, 0.982)


def _alarm(name: str, score: Entry, ended: str) -> AlarmRecord:
    finding = "keys were held 80% longer than usual"
    members = [
        {"name": member, "u": score.u, "weight": 1.0, "finding": finding}
        for member in ("hold", "flight", "pattern")
    ]
    return {
        **{"id": name, "t": score.t + 0.5, "confidence": score.confidence, "action": "challenge"},
        **{"reason": "typing", "cause": "scores", "device": None, "wrong_pins": 0},
        **{"prompt": None, "ended": ended, "cleared_after": 3.0},
        "causes": [{"group": "typing", "doubt": 5.0, "members": members}],
    }
