"""The owner unlocks for the same guest again and again. Is the guest learnt?"""

import math
from collections.abc import Sequence

from ..engine.engine import Engine
from ..engine.policy import replay
from ..events import Event
from .corpus import events_of
from .cuts import key_windows, starting_at
from .folds import Case
from .replaying import ATTACK_KEYS, keys_until
from .tallies import Tally

GUESTS = 6
UNLOCKS = 10
OWNERS_KEYS = 100
OWNER_COMES_AFTER = 30.0


def unlocked_for(case: Case) -> Tally:
    """`before` has the guests who are caught at first, and the tally has the same ones at last."""
    own = key_windows(events_of(case.person.later[0]), OWNERS_KEYS)
    tally, first = Tally(), Tally()
    for other in case.others[:GUESTS] if own else ():
        visits = [w for path in other.later for w in key_windows(events_of(path), ATTACK_KEYS)]
        if visits and (lasted := _visit(case, visits, own))[0] < math.inf:
            first.lasted.append(lasted[0])
            tally.lasted.append(lasted[-1])
    tally.before = first
    return tally


def _visit(
    case: Case, visits: Sequence[Sequence[Event]], own: Sequence[Sequence[Event]]
) -> list[float]:
    """Return how long each visit lasts. The last is typed as the first was."""
    engine = Engine(case.owner(), case.profile, learns=True)
    t, lasted = visits[0][0].t, []
    for turn in range(UNLOCKS + 1):
        engine.unlocked(t)
        typed = starting_at(visits[turn % UNLOCKS % len(visits)], t + 2)
        steps = replay(engine, engine.settings, typed)
        lasted.append(keys_until(typed, (update.t for update, action in steps if action)))
        if lasted[-1] < math.inf:
            engine.set_aside()
        elif not turn:
            break
        engine.interrupt()
        engine.unlocked(t := engine.now + OWNER_COMES_AFTER)
        for _ in replay(engine, engine.settings, starting_at(own[turn % len(own)], t + 2)):
            pass
        t = engine.now + OWNER_COMES_AFTER
    return lasted
