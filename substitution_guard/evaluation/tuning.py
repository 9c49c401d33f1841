"""What other settings would have made of the stored scores, by the real engine and policy."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..engine.alarm import Action
from ..engine.causes import was_owners
from ..engine.doorkeeper import NOT_RECOGNISED
from ..engine.engine import Engine, Score
from ..engine.explanations import is_from_scores
from ..engine.models import Owner
from ..engine.policy import decide
from ..events import Hands
from ..profile.models import Profile
from ..storage.history import PASSED, UNLOCKED, UNRECOGNISED, Past, lead_up
from ..storage.moments import LONGEST_BELIEVED

# The values of `challenge_below` that may be proposed.
LADDER = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
# A history in which fewer alarms than this are allowed says little about their rate.
FEWEST_ALLOWED = 2


@dataclass(frozen=True)
class Rehearsal:
    challenges: int
    locks: int
    # Of the stretches that may not have been the owner's, how many met an alarm.
    stopped: int
    # Prompts on a return, which no threshold changes.
    returns: int

    @property
    def false_alarms(self) -> int:
        return self.challenges + self.locks


class Record:
    """The stored scores. All count as the owner's, except those that led to an unclaimed alarm."""

    def __init__(self, past: Past) -> None:
        self._entries = past.entries
        times = [entry.t for entry in past.entries if entry.u is not None]
        self.scores = len(times)
        gaps = (later - earlier for earlier, later in pairwise(times))
        # A clock that was wrong for a while adds no time.
        self.span = float(sum(gap for gap in gaps if 0 < gap <= LONGEST_BELIEVED))
        self._stretch_of = dict(_doubtful(past))
        self.doubtful = len(set(self._stretch_of.values()))
        asked = (a for a in past.alarms if a["reason"].startswith(NOT_RECOGNISED))
        passed = sum(map(was_owners, asked))
        self._misses = passed + sum(entry.what == UNRECOGNISED for entry in past.entries)
        self._nobody = Owner(b"", {})
        self._rehearsed: dict[str, Rehearsal] = {}

    def rehearse(self, profile: Profile) -> Rehearsal:
        """An observing profile is rehearsed as if it responded."""
        if (key := repr(profile)) not in self._rehearsed:
            alarms = dict(self._alarms(profile.with_policy(respond=True)))
            false = [action for index, action in alarms.items() if index not in self._stretch_of]
            stopped = {self._stretch_of[index] for index in alarms if index in self._stretch_of}
            self._rehearsed[key] = Rehearsal(
                false.count(Action.CHALLENGE),
                false.count(Action.LOCK),
                len(stopped),
                self._misses * profile.policy.prove_on_return,
            )
        return self._rehearsed[key]

    def propose(self, profile: Profile, allowed: float) -> Profile | None:
        """Return the strictest thresholds with no more than this many false alarms, if any."""
        ladder = [with_challenge_below(profile, below) for below in LADDER]
        fitting = bisect_left(
            ladder, True, key=lambda step: self.rehearse(step).false_alarms > allowed
        )
        return ladder[fitting - 1] if fitting else None

    def _alarms(self, profile: Profile) -> Iterator[tuple[int, Action]]:
        engine = Engine(self._nobody, profile, learns=False)
        # Doubt that built up while nobody was there is challenged at the next use.
        is_owed = False
        for index, (stamp, what, _, u, evidence, in_use) in enumerate(self._entries):
            # Stored times span many starts of the guard, and the clock may have been set between.
            t = engine.timeline.place(Hands(stamp)).t
            if is_owed and (in_use or what == PASSED):
                yield index, Action.CHALLENGE
                engine.challenge_passed()
                is_owed = False
            if what == UNLOCKED:
                engine.unlocked(t)
                is_owed = False
            # A PIN that was really given clears nothing: these settings may not have asked for it.
            if u is None or evidence is None:
                continue
            if (update := engine.rehear(Score(t, what, u, evidence, bool(in_use)))) is None:
                continue
            is_owed = not in_use and update.confidence < profile.policy.challenge_below
            if (action := decide(update, profile.policy)) is not None:
                yield index, action
                engine.challenge_passed()


def with_challenge_below(profile: Profile, below: float) -> Profile:
    """Move both thresholds, so that as much evidence lies between them as before."""
    challenge, lock = profile.policy.challenge_below, profile.policy.lock_below
    if lock and challenge < 1 and below < 1:
        odds = _odds(below) * _odds(lock) / _odds(challenge)
        lock = float(f"{odds / (1 + odds):.2g}")
    return profile.with_policy(challenge_below=below, lock_below=min(lock, below))


def _odds(confidence: float) -> float:
    return confidence / (1 - confidence)


def _doubtful(past: Past) -> Iterator[tuple[int, str]]:
    """For each alarm that the owner never claimed, yield its scores' indices, with its id."""
    for alarm in filter(is_from_scores, past.alarms):
        if not was_owners(alarm):
            yield from ((index, alarm["id"]) for index in lead_up(past.entries, alarm))
