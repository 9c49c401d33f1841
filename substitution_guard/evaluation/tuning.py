"""What other settings would have made of the stored steps, by the real belief."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from ..engine.alarm import Action
from ..engine.belief import Belief, Thresholds
from ..engine.causes import was_owners
from ..profile.models import Profile
from ..storage.history import UNLOCKED, Past, lead_up
from ..storage.moments import LONGEST_BELIEVED

# From lax to strict: `challenge_below`, and `absence` in minutes. The shipped profiles lie on it.
CURVE = (
    *((0.01, 60), (0.02, 30), (0.05, 10), (0.1, 6), (0.2, 4)),
    *((0.3, 3), (0.4, 3), (0.5, 3), (0.6, 3), (0.7, 3), (0.8, 3)),
)
# A history with fewer alarms allowed than this, or fewer scores, says little about their rate.
FEWEST_ALLOWED, FEWEST_SCORES = 2, 200


@dataclass(frozen=True)
class Rehearsal:
    challenges: int
    locks: int
    # Of the stretches that may not have been the owner's, how many met an alarm.
    stopped: int
    # Prompts while a pause had not been made good.
    returns: int

    @property
    def false_alarms(self) -> int:
        return self.challenges + self.locks + self.returns


class Record:
    """The stored steps. All count as the owner's, except those that led to an unclaimed alarm."""

    def __init__(self, past: Past) -> None:
        # Versions up to 0.2.0 stored no pauses, and scores on another scale.
        self._entries = entries = [e for e in past.entries if e.is_mark or e.use is not None]
        times = [entry.t for entry in entries if entry.u is not None]
        self.scores = len(times)
        gaps = (later - earlier for earlier, later in pairwise(times))
        # A clock that was wrong for a while adds no time.
        self.span = float(sum(gap for gap in gaps if 0 < gap <= LONGEST_BELIEVED))
        unclaimed = (alarm for alarm in past.alarms if not was_owners(alarm))
        self._stretch_of = {n: one["id"] for one in unclaimed for n in lead_up(entries, one)}
        self.doubtful = len(set(self._stretch_of.values()))
        self._rehearsed: dict[str, Rehearsal] = {}

    def rehearse(self, profile: Profile) -> Rehearsal:
        """An observing profile is rehearsed as if it responded."""
        if (key := repr(profile)) not in self._rehearsed:
            alarms = dict(self._alarms(profile))
            false = [action for index, action in alarms.items() if index not in self._stretch_of]
            stopped = {self._stretch_of[index] for index in alarms if index in self._stretch_of}
            challenges, locks = false.count(Action.CHALLENGE), false.count(Action.LOCK)
            self._rehearsed[key] = Rehearsal(challenges, locks, len(stopped), false.count(None))
        return self._rehearsed[key]

    def propose(self, profile: Profile, allowed: float) -> Profile | None:
        """Return the strictest point of the curve with no more false alarms than this, if any."""
        if allowed < FEWEST_ALLOWED or self.scores < FEWEST_SCORES:
            return None
        points = (at_point(profile, *point) for point in CURVE)
        fitting = list(takewhile(lambda one: self.rehearse(one).false_alarms <= allowed, points))
        return fitting[-1] if fitting else None

    def _alarms(self, profile: Profile) -> Iterator[tuple[int, Action | None]]:
        """Yield each alarm's index and its action, or None if it was a return's."""
        settings, weights = profile.policy, profile.weights()
        thresholds = Thresholds(settings.challenge_below, settings.lock_below)
        belief, t = Belief(settings), 0.0
        belief.can_recognise = True
        belief.prove(t)
        for index, entry in enumerate(self._entries):
            # A PIN that was really given clears nothing: these settings may not have asked for it.
            if entry.what == UNLOCKED:
                belief.prove(t)
            if entry.pause or entry.use:
                belief.use(t := t + (entry.pause or 0), entry.use or 0.0, thresholds)
            if entry.u is not None and entry.evidence and entry.what in weights:
                belief.weigh(entry.what, entry.u, weights[entry.what] * entry.evidence, thresholds)
            if entry.in_use and belief.total and (action := belief.action(thresholds)):
                yield index, None if belief.owed else action
                belief.prove(t)


def at_point(profile: Profile, below: float, minutes: int) -> Profile:
    return with_challenge_below(profile, below).with_policy(absence=60.0 * minutes)


def with_challenge_below(profile: Profile, below: float) -> Profile:
    """Move both thresholds, so that as much evidence lies between them as before."""
    challenge, lock = profile.policy.challenge_below, profile.policy.lock_below
    if lock and challenge < 1 and below < 1:
        odds = _odds(below) * _odds(lock) / _odds(challenge)
        lock = float(f"{odds / (1 + odds):.2g}")
    return profile.with_policy(challenge_below=below, lock_below=min(lock, below))


def _odds(confidence: float) -> float:
    return confidence / (1 - confidence)
