"""A generated year through the engine, the store and the history, in this process."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from substitution_guard.daemon.recorder import entry_of
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay
from substitution_guard.events import Event
from substitution_guard.profile.files import load_profile
from substitution_guard.storage.history import Entry, History
from substitution_guard.storage.packing import pack, stored_owner
from substitution_guard.storage.store import Store

from ..generated.apps import DAY, HOUR, MONDAY, Worker
from ..generated.mobility import Resident
from ..generated.pointer import Hand
from ..generated.typing import OWNER
from .bench import Bench
from .measures import Figure, resident_megabytes

DAYS = 365
KEYS_A_DAY, STROKES_A_DAY, USES_A_DAY = 10_000, 300, 200


def year(bench: Bench) -> Iterator[Figure]:
    state = bench.processes().folder / "state"
    store, history, profile = (
        Store(state / "guard.db"),
        History(state / "history.db"),
        load_profile(),
    )
    engine = Engine(stored_owner(store.read()), profile, learns=True)
    entries: list[Entry] = []
    engine.on_step = lambda step: entries.append(entry_of(step, engine.now))
    week = [_hands(number) for number in range(7)]
    seconds, memory, stored = [], [], []
    for day in range(DAYS):
        events = _day(day, week[day % 7])
        began = time.process_time()
        deque(replay(engine, events), maxlen=0)
        history.write(entries, [], engine.now - profile.history.keep)
        entries.clear()
        models = {name: pack(group.dump()) for name, group in engine.owner.groups.items()}
        assert store.write_models(models, store.read())
        seconds.append(time.process_time() - began)
        memory.append(resident_megabytes("self"))
        stored.append(sum(file.stat().st_size for file in state.iterdir()) / 1e6)
    assert all(
        engine.voices[n].group.progress >= 1 for n in ("typing", "pointer", "apps", "mobility")
    )

    half, tenth = DAYS // 2, DAYS // 10
    yield Figure("All that is stored after a year", stored[-1], "MB", goal=50)
    yield Figure("Its growth in the second half", stored[-1] - stored[half], "MB", goal=1)
    yield Figure("Memory's growth in the second half", memory[-1] - memory[half], "MB", goal=2)
    # The first tenth is quicker, since nothing is judged until it has been learnt.
    whole, part = sum(seconds[: 10 * tenth]), sum(seconds[tenth : 2 * tenth])
    yield Figure("Time for the year", whole, "s", part, "a tenth of it", 11)


def _hands(seed: int) -> list[Event]:
    typing = OWNER.events(KEYS_A_DAY, seed, start=10 * HOUR)
    return [*typing, *Hand().events(STROKES_A_DAY, seed, start=13 * HOUR)]


def _day(day: int, hands: list[Event]) -> list[Event]:
    """New programs, passing phones and outings turn up all year."""
    midnight, worker = MONDAY + day * DAY, Worker.generate(1)
    events = [
        *(replace(event, t=midnight + event.t) for event in hands),
        *worker.focus(USES_A_DAY, midnight, seed=day),
        *worker.commands(USES_A_DAY, midnight, seed=DAYS + day),
        *Resident.generate(1).days(1, midnight, seed=day),
    ]
    return sorted(events, key=attrgetter("t"))
