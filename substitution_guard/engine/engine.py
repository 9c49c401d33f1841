"""From events to a running confidence. Pure: no clock and no I/O, so every command shares it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..events import Activity, Event, Hands, Key, Tap, by_kind, is_keystroke
from ..groups.base import Opinion
from .alarm import Proof
from .causes import Cause, Kind
from .doubt import UNPROVEN, Doubt, doubt_at
from .judge import Judge, Track, Voice
from .learning import Learner
from .models import Owner
from .profile import Profile
from .sitting import Sitting
from .situation import Thresholds, strictest

# After this long with nobody at the controls, judging resumes from some doubt.
LONG_GAP = 300.0
DOUBT_AFTER_GAP = 1.0
LONG_SILENCE = 1800.0


class Update(NamedTuple):
    t: float
    confidence: float
    # Whether this update argued against the owner while the device was in use.
    accuses: bool
    cause: Cause
    # Of the profile's rules that apply just now.
    thresholds: Thresholds
    score: "Score | None" = None


class Score(NamedTuple):
    """All that the running confidence needs of an opinion, so that it can be run again."""

    t: float
    group: str
    u: float
    evidence: float
    in_use: bool


class Engine:
    """Starts from a just-unlocked session. With `learns` off, it never changes the owner.

    Given `on_fault`, an error inside a group is reported to it and makes that group abstain.
    """

    def __init__(
        self,
        owner: Owner,
        profile: Profile,
        learns: bool,
        on_fault: Callable[[str, Exception], None] | None = None,
    ) -> None:
        self._learns, self._on_fault = learns, on_fault
        self.sitting, self.learner = Sitting(), Learner(self._fail)
        self.now, self.samples = 0.0, 0
        self.owner = owner
        self.voices: dict[str, Voice] = {}
        self.take_up(owner, profile)

    def take_up(self, owner: Owner, profile: Profile) -> None:
        """Go on with other models or settings. That proves nothing about who is here."""
        doubts = self.doubts()
        if owner is not self.owner:
            self.learner.changed.clear()
        if owner.secret != self.owner.secret:  # Everything was forgotten, or came from elsewhere.
            self.learner.drop_all()
        self.owner, self.settings = owner, profile.policy
        # Enough for a challenge, and too little for a lock.
        self._challenge_doubt = doubt_at(
            (self.settings.challenge_below + self.settings.lock_below) / 2 - 1e-9
        )
        armed = (one for one in self.sitting.tripwires if one.is_set(self.settings))
        self._tripwires = by_kind((one.kinds, one) for one in armed)
        self.judge = Judge(owner, profile, self._learns, self.voices)
        self.voices = self.judge.voices
        for track in self.judge.tracks:
            track.watch.adopt(self.sitting.vouches, track.key)
        self.learner.serve(self.judge.tracks if self._learns else ())
        self.sitting.doubt = Doubt()
        self.inherit(doubts)

    @property
    def doubt(self) -> Doubt:
        return self.sitting.doubt

    @property
    def is_mature(self) -> bool:
        return self.judge.has_mature()

    def observe(self, event: Event, has_pin: bool = True) -> Update | None:
        self.now = event.t
        sitting, settings = self.sitting, self.settings
        sitting.situation.follow(event)
        if type(event) is Key and sitting.exemptions.covers(event, settings.exempt_devices):
            return None
        for tripwire in self._tripwires.get(type(event), ()):
            cause = tripwire.observe(event, settings)
            if cause and settings.respond and (has_pin or self.is_mature):
                return self._alarm(cause)
        if isinstance(event, Hands) and sitting.situation.is_exempt(settings):
            return None
        sitting.grace_keys -= is_keystroke(event)
        if in_use := isinstance(event, (Hands, Activity)):
            sitting.used_at = event.t
        update = self._hear(event)
        if in_use and sitting.postponed is not None:
            cause, sitting.postponed = sitting.postponed, None
            return self._update(True, cause, update.score if update else None)
        return update

    def rehear(self, score: Score) -> Update | None:
        """Weigh a recorded score as if its group had just given it."""
        if (voice := self.voices.get(score.group)) is None:
            return None
        self.now = score.t
        self.sitting.used_at = score.t if score.in_use else -math.inf
        return self._weigh(voice, Opinion(score.u, {}, score.evidence))

    def inherit(self, doubts: Mapping[str, float]) -> None:
        """Go on from earlier doubt, in a form that the groups now in force can clear."""
        for name, doubt in doubts.items():
            if name in self.voices:
                if self.voices[name].group.progress >= 1:  # Else the owner has had it forgotten.
                    self.doubt.add(doubt, name)
            elif self.judge.has_mature(least_rank=1):
                self.doubt.add(doubt, UNPROVEN)

    def doubts(self) -> dict[str, float]:
        """Return the doubt by group, and under `UNPROVEN` that which is no group's."""
        doubts = {name: self.doubt.of(name) for name in self.voices}
        doubts[UNPROVEN] = self.doubt.total - sum(doubts.values())
        return {name: doubt for name, doubt in doubts.items() if doubt > 1e-9}

    def thresholds(self) -> Thresholds:
        opinions = self.judge.standing(self.now) if self.settings.rules else ()
        return strictest(self.settings, self.sitting.situation.rules(self.settings, opinions))

    def interrupt(self) -> None:
        """Events are about to be missed: forget those that are half measured."""
        for track in self.judge.tracks:
            track.start_sampling()

    def challenge_passed(self) -> None:
        """The owner is here, so what led to the alarm was theirs."""
        self.learner.release_all()
        for track in self.judge.tracks:
            track.watch.vouch()
        self._restore()

    def unlocked(self, t: float, proof: Proof = Proof.PASSWORD) -> None:
        self.learner.review(doubt=0)
        for track in self.judge.tracks:
            track.watch.unlocked(t)
        self._restore()
        self.sitting.unlocked(t, proof)

    def _restore(self) -> None:
        self.sitting.restore()
        self.judge.forget_opinions()

    def _hear(self, event: Event) -> Update | None:
        update = None
        for track in self.judge.wanting.get(type(event), ()):
            try:
                if (sample := track.sampler.push(event)) is not None:
                    update = self._take(track, sample, event) or update
            except Exception as error:
                self._fail(track, error)
        return update

    def _take(self, track: Track, sample: object, event: Event) -> Update | None:
        self.samples += 1
        voice, update = track.voice, None
        voice.fault, voice.latest = None, track
        in_grace = isinstance(event, Key | Tap) and self.sitting.is_in_grace(self.now)
        if in_grace and self.sitting.unlocked_by is Proof.PASSWORD:
            self.learner.learn(track, [sample])
            return None
        answer = track.watch.judge(sample)
        if isinstance(answer, str):
            voice.opinion, voice.abstains = None, answer
        elif answer.is_in_range:
            if in_grace and answer.alarm:  # The keyboard of whoever unlocked is no news.
                track.watch.vouch()
                answer = replace(answer, alarm=None)
            update = self._weigh(voice, answer, getattr(event, "device", ""))
        else:
            raise FloatingPointError("an opinion is out of range")
        if self._learns:
            can_wait = self.judge.has_mature(voice.rank)
            self.learner.take(track, sample, self._present_doubt(), can_wait)
        return update

    def _fail(self, track: Track, error: Exception) -> None:
        if self._on_fault is None:
            raise error
        self._on_fault(track.voice.name, error)
        track.voice.opinion, track.voice.fault = None, type(error).__name__
        track.start_sampling()
        track.watch.restart()

    def _weigh(self, speaker: Voice, opinion: Opinion, device: str = "") -> Update:
        sitting, name = self.sitting, speaker.name
        speaker.opinion, speaker.spoke_at, speaker.abstains = opinion, self.now, "no recent input"
        if speaker.rank:
            if sitting.judged_at is not None and abs(self.now - sitting.judged_at) > LONG_GAP:
                self.doubt.at_least(DOUBT_AFTER_GAP)
                self.learner.end_sitting()  # What waits may be an earlier visitor's.
            sitting.judged_at = self.now

        step = self.judge.fuse(speaker, opinion, self.now)
        accuses, cause = step > 0, Cause(Kind.SCORES, name)
        if in_use := speaker.rank > 0 or sitting.is_in_use(self.now):
            self.doubt.add(step, name)
        else:
            # Idleness may earn a challenge when the device is next used, but never a lock.
            self.doubt.add(min(step, max(0.0, self._challenge_doubt - self.doubt.total)), name)
            if self.doubt.confidence >= self.settings.challenge_below:
                sitting.postponed = None
            elif accuses:
                sitting.postponed = cause
        score = Score(self.now, name, opinion.u, opinion.evidence, in_use)
        # With no prompt to answer it, an alarm would keep a new keyboard from ever being learnt.
        if opinion.alarm is not None and self.settings.respond:
            return self._alarm(Cause(Kind.NEW_DEVICE, opinion.alarm, device), score)
        self._review_quarantines()
        return self._update(accuses and in_use, cause, score)

    def _alarm(self, cause: Cause, score: Score | None = None) -> Update:
        self.doubt.at_least(self._challenge_doubt)
        self._review_quarantines()
        return self._update(True, cause, score)

    def _update(self, accuses: bool, cause: Cause, score: Score | None) -> Update:
        return Update(self.now, self.doubt.confidence, accuses, cause, self.thresholds(), score)

    def _present_doubt(self) -> float:
        """Leave out groups that fell silent long ago, or they would stop the others learning."""
        silent = (n for n, v in self.voices.items() if abs(self.now - v.spoke_at) > LONG_SILENCE)
        return self.doubt.total - sum(map(self.doubt.of, silent))

    def _review_quarantines(self) -> None:
        if self._learns:
            self.learner.review(self._present_doubt())
