"""Says when somebody who is not verified must give proof: on a return, or for a rule."""

import math
from collections.abc import Callable

from ..events import Event
from ..groups.base import Opinion
from ..profile.models import PolicySettings, Rule
from .causes import Cause, Kind
from .conditions.base import Facts
from .judge import Judge, Track
from .learning import TRUSTED_DOUBT
from .sitting import Sitting
from .verification import Lapse, recognition

NOT_RECOGNISED = "nobody was recognised after"
NEEDS_PROOF = Cause(Kind.UNVERIFIED, "a rule asks for proof here")
TOO_LOW = Cause(Kind.UNVERIFIED, "a rule asks for more confidence here")
# A prompt or a lock screen hands the focus back as it closes, which is no new visit.
FOCUS_RETURNS_WITHIN = 10.0


class Doorkeeper:
    """It has nothing but caches, so a reload replaces it along with the judge."""

    def __init__(self, sitting: Sitting, judge: Judge, settings: PolicySettings) -> None:
        self._sitting, self._judge, self._settings = sitting, judge, settings
        self._verification = sitting.verification
        # Whether a PIN was set when the rules were last asked, and whether any needed proof.
        self._asked: bool | None = None
        self._needs_proof = False

    @property
    def is_binding(self) -> bool:
        """Whether the budget ends in a prompt. With no mature model nobody could pay it back."""
        settings = self._settings
        is_wanted = settings.prove_on_return or self._verification.is_alone
        return settings.respond and is_wanted and self._judge.has_mature(least_rank=1)

    def rules(self, t: float, has_pin: bool) -> list[Rule]:
        facts = Facts(self._judge.standing(t), has_pin)
        return self._sitting.situation.rules(self._settings, facts)

    def leave(self, lapse: Lapse, t: float) -> None:
        """Hands may have changed, so nothing that was seen before may speak for the next."""
        verification = self._verification
        if lapse is Lapse.COMPANION and verification.is_alone and verification.budget:
            return  # The link flaps, and the proof that it called for is under way.
        verification.end(lapse, t, self.is_binding)
        self._sitting.situation.has_turned = True
        for track in self._judge.tracks:
            if track.voice.rank:
                track.start_sampling()
                if lapse in (Lapse.COMPANION, Lapse.STRETCH):  # The same sitting may go on.
                    track.watch.restart()
                else:
                    track.watch.left()

    def hear(self, track: Track, opinion: Opinion, t: float) -> None:
        """Take an opinion that has been weighed. Context never verifies."""
        verification, voice, self._asked = self._verification, track.voice, None
        if voice.rank and opinion.plain is not None and opinion.alarm is None:
            u = recognition(opinion.plain, track.model.recognises_above)
            verification.hear(voice.name, u, voice.weight * opinion.evidence, t)
        self._review(verification.verdict() is True)

    def demand(self, event: Event, has_pin: bool, on_miss: Callable[[], None]) -> Cause | None:
        """Take deliberate use, after it has been judged."""
        verification, sitting = self._verification, self._sitting
        if verification.budget is not None and (verdict := verification.verdict()) is not None:
            if verdict:
                self._review(True)
            elif self.is_binding:
                verification.budget.keys = math.inf  # It has been refused, so nothing is left.
                return Cause(Kind.UNVERIFIED, f"{NOT_RECOGNISED} {verification.lapse}")
            else:
                verification.budget = None
                on_miss()
        situation = sitting.situation
        has_turned, situation.has_turned = situation.has_turned, False
        if not (has_turned or verification.lapse):
            return None
        rules: list[Rule] = []
        if has_turned or self._asked != has_pin:
            rules, self._asked = self.rules(event.t, has_pin), has_pin
            self._needs_proof = any(rule.require_proof for rule in rules)
        if verification.lapse and self._needs_proof:
            return NEEDS_PROOF
        # Else a threshold would wait for a score against the owner, which may never come.
        is_new = has_turned and event.t - verification.presence.proved_at > FOCUS_RETURNS_WITHIN
        confidence = sitting.doubt.confidence
        is_low = any(
            self._settings.challenge_below <= confidence < r.challenge_below for r in rules
        )
        return TOO_LOW if is_new and is_low else None

    def _review(self, is_recognised: bool) -> None:
        if is_recognised:
            self._verification.verify()
        if self._sitting.doubt.total >= TRUSTED_DOUBT:
            self._verification.doubt()
