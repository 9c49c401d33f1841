"""From events to a running confidence. Pure: no clock and no I/O, so every command shares it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..events import Activity, Companion, Event, Hands, Key, Loss, by_kind, is_keystroke
from ..groups.base import Opinion
from ..profile.models import Profile
from ..timeline import Timeline
from .alarm import Action
from .causes import Cause, Kind
from .doorkeeper import Doorkeeper
from .doubt import UNPROVEN, Doubt, doubt_at
from .judge import Judge, Track, Voice
from .learning import Learner
from .models import Owner
from .patterns import is_listed
from .presence import BUDGET_KEYS
from .sitting import Sitting
from .situation import Thresholds, strictest
from .tripwires.base import Tripwire
from .verification import Lapse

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

    @property
    def action(self) -> Action | None:
        """What a profile that responds does about it."""
        challenge_below, lock_below = self.thresholds
        if not self.accuses:
            return None
        if self.cause.kind is Kind.UNVERIFIED:
            return Action.CHALLENGE
        if self.cause.locks or self.confidence < lock_below:
            return Action.LOCK
        return Action.CHALLENGE if self.confidence < challenge_below else None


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
        # Whoever feeds it puts each event through this first.
        self.timeline = Timeline()
        self.now, self.samples = 0.0, 0
        self.has_pin = False
        # Called when a budget ends with nobody recognised, and the profile lets that pass.
        self.on_miss: Callable[[], None] = lambda: None
        self.owner = owner
        self.voices: dict[str, Voice] = {}
        self.take_up(owner, profile)

    def take_up(self, owner: Owner, profile: Profile) -> None:
        """Go on with other models or settings. That proves nothing about who is here."""
        doubts = self.doubts()
        if owner is not self.owner:
            self.learner.changed.clear()
        if owner.secret != self.owner.secret:  # Everything was forgotten, or came from elsewhere.
            self.forget_unlearnt()
        self.owner, self.settings = owner, profile.policy
        self._absence, self._exempt_devices = self.settings.absence, self.settings.exempt_devices
        self._exempts_apps = bool(self.settings.exempt_apps)
        # Enough for a challenge, and too little for a lock.
        self._challenge_doubt = doubt_at(
            (self.settings.challenge_below + self.settings.lock_below) / 2 - 1e-9
        )
        armed = (one for one in self.sitting.tripwires if one.is_set(self.settings))
        self._tripwires = by_kind((one.kinds, one) for one in armed)
        self.judge = Judge(owner, profile, self.voices)
        self.voices = self.judge.voices
        self.door = Doorkeeper(self.sitting, self.judge, self.settings)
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

    def lapse(self, t: float) -> Lapse | None:
        """Return why the owner would not be verified at `t`, with no more events; or None."""
        verification = self.sitting.verification
        return verification.lapse or verification.overdue(t, self.settings.absence)

    def observe(self, event: Event) -> Update | None:
        self.now = t = event.t
        sitting, settings, kind = self.sitting, self.settings, type(event)
        if kind in sitting.situation.kinds and not sitting.situation.follow(event):
            return None
        if lapse := sitting.verification.overdue(t, self._absence):
            self.leave(lapse)
        if type(event) is Companion and not event.near and is_listed(event.id, settings.companions):
            self.leave(Lapse.COMPANION)
        if self._exempt_devices and self._is_excused(event):
            return self._use(event, is_excused=True)
        for tripwire in self._tripwires.get(kind, ()):
            cause = tripwire.observe(event, settings, sitting.verification.presence)
            if cause and self._heeds(tripwire):
                return self._alarm(cause)
        if isinstance(event, (Hands, Activity)):
            return self._use(event, is_excused=False)
        return self._hear(event)

    def leave(self, lapse: Lapse) -> None:
        if lapse is not Lapse.STRETCH:  # Whoever proves themselves next cannot speak for this.
            self.learner.end_sitting()
        self.door.leave(lapse, self.now)

    def catch_up(self, t: float) -> None:
        """Time has passed with no event."""
        if lapse := self.sitting.verification.overdue(t, self.settings.absence):
            self.leave(lapse)

    def _is_excused(self, event: Event) -> bool:
        return type(event) is Key and self.sitting.exemptions.covers(event, self._exempt_devices)

    def _heeds(self, tripwire: Tripwire) -> bool:
        is_armed = not tripwire.is_fallible or self.has_pin or self.is_mature
        return self.settings.respond and is_armed

    def _use(self, event: Event, is_excused: bool) -> Update | None:
        sitting, update, cause = self.sitting, None, None
        verification = sitting.verification
        is_exempt = self._exempts_apps and self._is_exempt(event)
        is_judged = not (is_excused or is_exempt)
        is_deliberate = verification.use(event, is_judged, not is_exempt)
        if is_judged:
            sitting.used_at, budget = event.t, verification.budget
            # A budget's last key is judged now, not when its sample happens to be full.
            is_last = budget is not None and budget.keys == BUDGET_KEYS and is_keystroke(event)
            update = self._hear(event, is_last)
            cause, sitting.postponed = sitting.postponed, None
        may_ask = verification.lapse or sitting.situation.has_turned or verification.budget
        if may_ask and is_deliberate and not (cause or (update and update.action)):
            cause = self.door.demand(event, self.has_pin, self.on_miss)
        return self._update(True, cause, update.score if update else None) if cause else update

    def _is_exempt(self, event: Event) -> bool:
        return isinstance(event, Hands) and self.sitting.situation.is_exempt(self.settings)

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
            elif self.judge.has_mature(least_rank=0 if name == UNPROVEN else 1):
                self.doubt.add(doubt, UNPROVEN)

    def doubts(self) -> dict[str, float]:
        """Return the doubt by group, and under `UNPROVEN` that which is no group's."""
        doubts = {name: self.doubt.of(name) for name in self.voices}
        doubts[UNPROVEN] = self.doubt.total - sum(doubts.values())
        return {name: doubt for name, doubt in doubts.items() if doubt > 1e-9}

    def thresholds(self) -> Thresholds:
        return strictest(self.settings, self.door.rules(self.now, self.has_pin))

    def interrupt(self) -> None:
        """Events are about to be missed: forget those that are half measured."""
        for track in self.judge.tracks:
            track.start_sampling()

    def challenge_passed(self, t: float | None = None) -> None:
        """The owner is here, so what led to the alarm was theirs."""
        self.learner.release_all()
        for track in self.judge.tracks:
            track.watch.vouch()
        self._restore(self.now if t is None else t)

    def unlocked(self, t: float) -> None:
        """The owner is back. Whoever types next is judged like anybody else."""
        self.learner.review(doubt=0)
        for track in self.judge.tracks:
            track.watch.unlocked(t)
        self._restore(t)
        self.sitting.unlocked_at = t

    def set_aside(self) -> None:
        """An alarm was not passed. What led to it is learnt only if the owner claims it."""
        self.learner.set_aside()
        self.sitting.set_aside = [track.watch for track in self.judge.tracks]
        for track in self.judge.tracks:
            track.watch = track.model.watch()
            track.watch.adopt(self.sitting.vouches, track.key)

    def settle_aside(self, is_owners: bool) -> None:
        self.learner.settle_aside(is_owners)
        for watch in self.sitting.set_aside if is_owners else ():
            watch.vouch()
        self.sitting.set_aside = []

    def forget_unlearnt(self) -> None:
        """The models have gone back, so nothing that was seen since may return to them."""
        self.learner.drop_all()
        self.settle_aside(False)
        self.sitting.vouches.clear()

    def start_over(self) -> None:
        """Alarms were held for a while, and whoever is here now may not have earned the doubt."""
        self.doubt.at_most(self._challenge_doubt)
        self.learner.drop_all()
        for track in self.judge.tracks:
            track.watch.restart()

    def _restore(self, t: float) -> None:
        self.now = t
        self.sitting.verification.proved(t)
        self.sitting.restore()
        self.judge.forget_opinions()

    def _hear(self, event: Event, hurries: bool = False) -> Update | None:
        update = None
        for track in self.judge.wanting.get(event.kind if type(event) is Loss else type(event), ()):
            try:
                sample = track.sampler.push(event)
                if sample is None and hurries:
                    sample = track.sampler.flush()
                if sample is not None:
                    update = self._take(track, sample, event) or update
            except Exception as error:
                self._fail(track, error)
        return update

    def _take(self, track: Track, sample: object, event: Event) -> Update | None:
        if track.voice.rank and self.sitting.verification.presence.has_left:
            return None  # Nothing but bumps since an absence began.
        self.samples += 1
        voice, update = track.voice, None
        voice.fault, voice.latest = None, track
        answer = track.watch.judge(sample)
        if isinstance(answer, str):
            voice.opinion, voice.abstains = None, answer
        elif answer.is_in_range:
            # With no PIN to approve it, the keyboard of whoever unlocked would lock for ever.
            if answer.alarm and not self.has_pin and self.sitting.was_just_unlocked(self.now):
                self.sitting.unlocked_at = -math.inf
                track.watch.vouch()
                answer = replace(answer, alarm=None)
            if answer.u < 0.5 and self.sitting.verification.lapse in (None, Lapse.DOUBT):
                answer = replace(
                    answer, evidence=answer.evidence * track.model.against_the_verified
                )
            update = self._weigh(voice, answer, getattr(event, "device", ""))
            self.door.hear(track, answer, self.now)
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
            if sitting.judged_at is not None and self.now - sitting.judged_at > LONG_GAP:
                self.doubt.at_least(DOUBT_AFTER_GAP)
                self.learner.end_sitting()  # What waits may be an earlier visitor's.
            sitting.judged_at = self.now

        step = self.judge.fuse(speaker, opinion, self.now)
        accuses, cause = step > 0, Cause(Kind.SCORES, name)
        if (most := speaker.group.spec.most_doubt) is not None:
            accuses, step = False, min(step, max(0.0, most - self.doubt.of(name)))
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
        self.sitting.verification.doubt()
        self._review_quarantines()
        return self._update(True, cause, score)

    def _update(self, accuses: bool, cause: Cause, score: Score | None) -> Update:
        return Update(self.now, self.doubt.confidence, accuses, cause, self.thresholds(), score)

    def _present_doubt(self) -> float:
        """Leave out groups that fell silent long ago, or they would stop the others learning."""
        silent = (n for n, v in self.voices.items() if self.now - v.spoke_at > LONG_SILENCE)
        return self.doubt.total - sum(map(self.doubt.of, silent))

    def _review_quarantines(self) -> None:
        if self._learns:
            self.learner.review(self._present_doubt())
