"""Are these the owner's hands? The one answer to that, and all that raises an alarm from it.

The belief is kept as *doubt*, in log odds, so that evidence adds up. Four things move it:

1. A chance for hands to change raises it to a floor, which grows with the length of the pause.
2. Evidence moves it either way.
3. Use raises it steadily while a pause has not been made good, so saying nothing is no way through.
4. A proof clears it.

Waiting never lowers it. Thresholds on it say who is verified, who is asked, and when to lock.
A secret also takes a proof, or plain evidence from typing, since the last short pause.
"""

import math
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from ..fusion.mp import confidence
from ..groups.catalogue import GROUPS
from ..profile.models import PolicySettings
from .alarm import Action

# The log odds of the owner when there is no doubt. No run of good behaviour banks more.
FULL_TRUST = 4.0
MOST_DOUBT = 10.0
VERIFIED_BELOW = 1.25

# No shorter pause counts, and one counts in full at this many times `policy.absence`.
SHORTEST_PAUSE, FULL_AT = 10.0, 2.0
# The floor rises with this power of the pause's logarithm. By default it is half after 30 seconds.
STEEPNESS = 0.66
# A full absence stays this far short of a prompt, so that the owner's first words are heard.
ROOM = 1.0
# The floor of a pause that calls for no proof: just enough to end being verified.
ON_TRUST = 1.3
# While no model could recognise the owner, a PIN is asked for only after so long, as by a timeout.
TIMEOUT = 600.0

# A secret needs more. After a pause of this length, it takes this much evidence from typing alone.
SECRET_PAUSE, SECRET_EVIDENCE = 25.0, 6.0
# For this long after an alarm that was not passed, it takes a proof. So a stranger has one try.
WARY_FOR = 7 * 86_400.0

# The share of the doubt that is no group's.
UNPROVEN = "unproven"


class Lapse(StrEnum):
    """Why nobody is verified. Each but the last is a chance for hands to change."""

    ABSENCE = "an absence"
    SUSPEND = "a suspend"
    PAUSE = "a pause"
    LOCK = "a lock"
    START = "the guard's start"
    # These two call for proof in every profile.
    COMPANION = "a companion's leaving"
    NEW_DEVICE = "a new device"
    DOUBT = "doubt"


class Thresholds(NamedTuple):
    challenge_below: float
    lock_below: float


@lru_cache(maxsize=64)
def doubt_at(level: float) -> float:
    """Return the doubt that gives this confidence."""
    level = min(max(level, 1e-9), 1 - 1e-9)
    return FULL_TRUST - math.log(level / (1 - level))


class Belief:
    """It starts as just after an unlock. Times are steady seconds."""

    def __init__(self, settings: PolicySettings) -> None:
        self.settings = settings
        # A full absence stops short of this threshold, which a rule for the place may raise.
        self.challenge_below = settings.challenge_below
        # Whether a model could make a pause good, and whether there is a PIN to ask for.
        self.can_recognise = self.has_pin = False
        self.used_at: float | None = None
        # What has made the pause under way a full absence.
        self.left: Lapse | None = None
        # The doubt by where it came from, and its sum.
        self.shares: dict[str, float] = {}
        self.total = 0.0
        # The evidence that typing has yet to give, before a secret.
        self.unsure = 0.0
        self.refused_at = -math.inf
        self._was_asked = False
        self.prove(None)

    # What it believes.

    def doubt(self, t: float) -> float:
        return max(self.total, self._floor(t))

    def confidence(self, t: float) -> float:
        return confidence(FULL_TRUST - self.doubt(t))

    def pause(self, t: float) -> float:
        return 0.0 if self.used_at is None else t - self.used_at

    @property
    def unproven(self) -> float:
        """The doubt that pauses have left, and that nothing has made good."""
        return self.shares.get(UNPROVEN, 0.0)

    @property
    def accused(self) -> float:
        """The doubt that evidence has raised."""
        return self.total - self.unproven

    @property
    def owed(self) -> float:
        """How much of a full absence is yet to be made good, from 0 to 1.

        The first half of it is let off, or a reader who only scrolls would be asked.
        """
        if (unproven := self.unproven) <= ON_TRUST:
            return 0.0
        free = max(ON_TRUST, (full := self._full_absence) / 2)
        return min(1.0, max(0.0, unproven - free) / (full - free))

    def lapse(self, t: float) -> Lapse | None:
        """Return why the owner is not verified, or None if they are."""
        if self._floor(t) >= VERIFIED_BELOW:
            return self.left or Lapse.ABSENCE
        if self.total < VERIFIED_BELOW:
            return None
        return self._unproven_since if self.unproven >= VERIFIED_BELOW else Lapse.DOUBT

    def has_left(self, t: float) -> bool:
        """Whether the pause under way closes secrets."""
        return self.left is not None or self.pause(t) > SECRET_PAUSE

    def is_sure(self, t: float) -> bool:
        """Whether it is good enough for a secret."""
        is_wary = t - self.refused_at < WARY_FOR and not self._is_proved
        return not (self.unsure or is_wary or self.has_left(t) or self.lapse(t))

    def room(self, t: float, thresholds: Thresholds) -> float:
        """Return how far it is from a prompt: 0 at one, and 1 where the owner is verified."""
        asks_at = min(MOST_DOUBT, doubt_at(thresholds.challenge_below))
        return min(1.0, max(0.0, asks_at - self.doubt(t)) / max(asks_at - VERIFIED_BELOW, 1e-9))

    def action(self, thresholds: Thresholds) -> Action | None:
        """Return what is called for, now that somebody is using the machine."""
        now, is_spent = confidence(FULL_TRUST - self.total), self.total >= MOST_DOUBT and self.owed
        if now >= thresholds.challenge_below and not is_spent:
            return None
        may_lock = self._was_asked or thresholds.lock_below >= thresholds.challenge_below
        self._was_asked = True
        return Action.LOCK if may_lock and now < thresholds.lock_below else Action.CHALLENGE

    # What moves it.

    def leave(self, why: Lapse) -> None:
        """Make the pause under way a full absence, however short it is."""
        if self.left not in (Lapse.COMPANION, Lapse.NEW_DEVICE):
            self.left = why

    def use(self, t: float, cost: float, thresholds: Thresholds) -> None:
        """Somebody has deliberately used the controls, which ends any pause."""
        if self.left is not None or self.pause(t) > SHORTEST_PAUSE:
            self._end_pause(t)
        if self.used_at is None or t > self.used_at:  # Devices are read out of turn.
            self.used_at = t
        if cost and self.unproven > ON_TRUST:
            self._raise(UNPROVEN, cost * self.owed, thresholds)

    def _end_pause(self, t: float) -> None:
        if self.has_left(t):
            self.unsettle()
        if (floor := self._floor(t)) > self.unproven:
            # Whatever was doubted before is now part of not knowing who this is.
            kept = max(0.0, self.total - floor) / max(self.accused, 1e-9)
            self.shares = {name: kept * share for name, share in self.shares.items()}
            self.shares[UNPROVEN], self._unproven_since = floor, self.left or Lapse.ABSENCE
            self.total = sum(self.shares.values())
        self.left = None

    def eased(self, group: str) -> float:
        """Return how much more lenient a group is now than after a full absence, in log odds."""
        spec = GROUPS[group]
        return (1 - self.owed) * (spec.leniency - spec.leniency_on_return)

    def step(self, group: str, u: float, evidence: float) -> float:
        """Return the doubt that an opinion adds.

        Each opinion counts once. So the steps of any stretch add up to all its evidence times
        `1 - 2 * u`, where `u` is the modified MP of the opinions in it.
        """
        favour = math.exp(GROUPS[group].leniency_on_return + self.eased(group))
        return evidence * (1 - 2 * favour * u / (favour * u + 1 - u))

    def weigh(self, group: str, u: float, evidence: float, thresholds: Thresholds) -> None:
        """Add what a group makes of some behaviour."""
        spec, step = GROUPS[group], self.step(group, u, evidence)
        step *= 1.0 if self.unproven > ON_TRUST else spec.caution
        if step > 0:
            self._raise(group, min(step, spec.most_doubt - self.shares.get(group, 0)), thresholds)
            if spec.rank and self.accused >= VERIFIED_BELOW:
                self.unsettle()
            return
        for name in _cleared_by(group) if self.total else ():
            if share := self.shares.get(name):
                self.shares[name] = max(0.0, share + step)
                step = min(0.0, share + step)
        self.total = sum(self.shares.values())
        self._was_asked &= self.total >= doubt_at(thresholds.challenge_below)

    def assure(self, support: float) -> bool:
        """Count typing toward a secret, with no leniency. Return whether that is what it took."""
        if not self.unsure:
            return False
        self.unsure = min(SECRET_EVIDENCE, max(0.0, self.unsure - support))
        return not self.unsure

    def unsettle(self) -> None:
        self.unsure, self._is_proved = SECRET_EVIDENCE, False

    def prove(self, t: float | None) -> None:
        self.shares, self.total, self.used_at, self.left = {}, 0.0, t, None
        self._unproven_since, self._was_asked = Lapse.START, False
        self.unsure, self._is_proved = 0.0, True

    # From outside: a tripwire, or an earlier run of the guard.

    def alarm(self, thresholds: Thresholds) -> None:
        self._raise(UNPROVEN, _short_of_a_lock(thresholds) - self.total, thresholds)
        self._unproven_since = Lapse.DOUBT

    def restore(self, shares: dict[str, float]) -> None:
        self.shares, self.total = shares, sum(shares.values())

    def _floor(self, t: float) -> float:
        pause, settings = self.pause(t), self.settings
        if self.left is None and pause <= SHORTEST_PAUSE:
            return 0.0
        if self.left in (Lapse.COMPANION, Lapse.NEW_DEVICE):
            must_prove = self.can_recognise or self.has_pin
        else:
            is_possible = self.can_recognise or (self.has_pin and pause >= TIMEOUT)
            must_prove = settings.prove_on_return and is_possible
        full = self._full_absence if must_prove else ON_TRUST
        if self.left is not None:
            return full
        full_at = settings.absence * (FULL_AT if must_prove else 1)
        counts = math.log(pause / SHORTEST_PAUSE) / math.log(full_at / SHORTEST_PAUSE)
        # It heads for even odds at least, so under a strict threshold it is full sooner.
        aim = max(full, FULL_TRUST) if must_prove else full
        return min(full, aim * math.pow(counts, STEEPNESS))

    @property
    def _full_absence(self) -> float:
        asks_at = min(MOST_DOUBT, doubt_at(self.challenge_below))
        return max(asks_at - min(ROOM, asks_at / 5), ON_TRUST + 0.1)

    def _raise(self, source: str, step: float, thresholds: Thresholds) -> None:
        """Nobody is locked out who has not first been asked."""
        most = MOST_DOUBT if self._was_asked else _short_of_a_lock(thresholds)
        if (step := min(step, most - self.total)) > 0:
            self.shares[source] = self.shares.get(source, 0.0) + step
            self.total += step


@cache
def _cleared_by(group: str) -> tuple[str, ...]:
    """Hands explain a strange setting, and make a pause good. Context, of rank 0, does neither."""
    rank = GROUPS[group].rank
    weaker = (name for name, other in GROUPS.items() if other.rank < rank)
    return (group, *weaker, UNPROVEN) if rank else (group,)


def _short_of_a_lock(thresholds: Thresholds) -> float:
    """Return enough doubt for a challenge. It locks only if the two thresholds are one."""
    return min(MOST_DOUBT, doubt_at(sum(thresholds) / 2 - 1e-9))
