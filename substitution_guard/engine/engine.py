"""From events to the belief. Pure: no clock and no I/O, so every command shares it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..events import Activity, Companion, Event, Hands, Key, Loss, Tap, by_kind
from ..groups.base import Watch
from ..groups.calibration import Opinion
from ..profile.models import Profile
from ..timeline import Timeline
from .alarm import Action
from .belief import ROOM, SHORTEST_PAUSE, UNPROVEN, VERIFIED_BELOW, Belief, Lapse, Thresholds
from .causes import Cause, Kind
from .exemptions import Exemptions
from .judge import Judge, Track, Voice
from .learning import TRUSTED_DOUBT, Learner, Lessons
from .models import Owner
from .patterns import is_listed
from .people import OWNER, PEOPLE
from .recogniser import Recogniser
from .rules import Rules
from .tripwires import TRIPWIRES
from .use import Use
from .visits import Visits

NOT_RECOGNISED = "nobody was recognised after"
# A group with this much of the doubt is named as the cause, though a pause did the rest.
NAMED_FROM = 0.5
MOST_DEVICES_SEEN = 256
# Use with no evidence makes a step of its own once it has cost this much.
LEAST_RECORDED = 0.5


class Update(NamedTuple):
    t: float
    confidence: float
    # What a profile that responds does about it, and why.
    action: Action | None = None
    cause: Cause | None = None


class Step(NamedTuple):
    """What has moved the belief, so that it can be run again under other settings."""

    confidence: float
    in_use: bool
    # The pause that this ended, if any, and the use since the last step.
    pause: float
    cost: float
    # The evidence that followed, if any.
    group: str | None = None
    u: float | None = None
    evidence: float | None = None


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
        self._on_fault = on_fault
        self.on_step: Callable[[Step], None] = lambda _: None
        # Whoever feeds it puts each event through this first.
        self.timeline = Timeline()
        self.now, self.samples = 0.0, 0
        # These outlive any profile and any model.
        self.belief, self.rules = Belief(profile.policy), Rules()
        self.learner = Learner(owner, learns, self._fail)
        self.recogniser = Recogniser(self.belief, self.learner, owner.people)
        self.visits = Visits()
        self._use, self.exemptions = Use(), Exemptions()
        self._all_tripwires = [tripwire() for tripwire in TRIPWIRES]
        # What a PIN has excused of the setting, by track.
        self._vouches: dict[object, object] = {}
        self._set_aside: list[Watch[Any]] = []
        # How many more samples of typing may hold keys from a private window.
        self._private_samples = 0
        self._devices_seen: set[tuple[object, str]] = set()
        self._has_pin, self._is_resting, self._unrecorded_cost = False, False, 0.0
        self._new_device = Cause(Kind.NEW_DEVICE, Lapse.NEW_DEVICE)
        self.owner = owner
        self.voices: dict[str, Voice] = {}
        self.take_up(owner, profile)

    def take_up(self, owner: Owner, profile: Profile) -> None:
        """Go on with other models or settings. That proves nothing about who is here."""
        if owner is not self.owner:
            self.learner.changed.clear()
            self.learner.lessons = {}
        if owner.secret != self.owner.secret:  # Everything was forgotten, or came from elsewhere.
            self.forget_unlearnt()
        self.owner, self._profile, self.settings = owner, profile, profile.policy
        self.belief.settings = profile.policy
        armed = (one for one in self._all_tripwires if one.is_set(self.settings))
        self._tripwires = by_kind((one.kinds, one) for one in armed)
        self.judge = Judge(owner, profile, self.voices)
        self.voices = self.judge.voices
        for track in self.judge.tracks:
            track.watches[OWNER].adopt(self._vouches, track.key)
        self.recogniser.serve(owner.people, self.judge.hands)
        self.learner.serve(owner, self.judge.tracks)
        self._review()
        self.inherit(self.belief.shares)

    @property
    def confidence(self) -> float:
        return self.belief.confidence(self.now)

    @property
    def is_mature(self) -> bool:
        return self.judge.has_mature()

    @property
    def is_armed(self) -> bool:
        """With no PIN an alarm is a lock, which a young model must not cost its owner."""
        return self.belief.has_pin or self.is_mature

    def set_has_pin(self, has_pin: bool) -> None:
        if has_pin != self._has_pin:
            self._has_pin = has_pin
            self._review()

    def observe(self, event: Event) -> Update | None:
        self.now = t = event.t
        belief, settings, kind = self.belief, self.settings, type(event)
        if kind in self.rules.kinds and not self.follow(event):
            return None
        if (used_at := belief.used_at) is None:
            belief.used_at = used_at = t
        pause = t - used_at
        has_news = pause > SHORTEST_PAUSE and not self._is_resting and self._rest()
        if type(event) is Companion and not event.near and is_listed(event.id, settings.companions):
            # A link that flaps must not keep wiping the keys that would make it good.
            (belief.leave if belief.owed else self.leave)(Lapse.COMPANION)
        is_excused = type(event) is Key and self.exemptions.covers(event, settings.exempt_devices)
        for tripwire in () if is_excused else self._tripwires.get(kind, ()):
            cause = tripwire.observe(event, settings, pause)
            if cause and settings.respond and (self.is_armed or not tripwire.is_fallible):
                belief.alarm(self.thresholds)
                action = Action.LOCK if cause.locks else belief.action(self.thresholds)
                return Update(t, self.confidence, action, cause)
        is_hands = isinstance(event, Hands)
        is_judged = not (is_excused or (is_hands and self.rules.is_exempt))
        cost = self._use.cost(event, pause) if is_hands else None
        if cost is not None:
            has_news |= self._take_use(event, pause, cost, is_judged)
        elif is_hands and pause > settings.absence:  # A bumped desk, or a jiggler.
            is_judged = False
        has_spoken = is_judged and self._hear(event)
        # Nobody is asked in an empty room, so what is earned there waits for the next use.
        is_use = cost is not None if is_hands else isinstance(event, Activity)
        if is_use or (has_spoken and not self._is_resting):
            action, cause = self._demand(is_judged)
            if action is not None:
                self._record(0.0)
                return Update(t, self.confidence, action, cause)
        return Update(t, self.confidence) if has_news or has_spoken else None

    def follow(self, event: Event) -> bool:
        """Take what an event says of the focus or a companion. Return whether it is news."""
        is_news = self.rules.follow(event)
        self.visits.focus(event.t, self.rules.app)
        self._review()
        return is_news

    def leave(self, why: Lapse) -> None:
        """Hands may have changed, so nothing that was seen before may speak for the next."""
        self.belief.leave(why)
        for track in self.judge.hands:
            track.start_sampling()
            track.restart()
        self.recogniser.rest()
        self._is_resting = True

    def inherit(self, shares: Mapping[str, float]) -> None:
        """Go on from earlier doubt, but for that of a group which the owner has had forgotten."""
        kept = {UNPROVEN: 0.0}
        for name, share in shares.items():
            if name in self.voices:
                kept[name] = share if self.voices[name].group.progress >= 1 else 0.0
            elif self.belief.can_recognise or self.belief.has_pin:
                kept[UNPROVEN] += share
        self.belief.restore(kept)

    def interrupt(self) -> None:
        """Events are about to be missed: forget those that are half measured."""
        for track in self.judge.tracks:
            track.start_sampling()

    def is_sure_of_owner(self, t: float) -> bool:
        return self.belief.is_sure(t) and self.recogniser.who == OWNER

    def challenge_passed(self, t: float | None = None) -> None:
        """The owner is here. They may have given the PIN for whoever raised the alarm."""
        t = self.now if t is None else t
        if self.belief.pause(t) >= self.settings.absence:
            self._end_sitting(t)
        self.learner.drop()
        self.recogniser.accept(earned_at=t)
        for track in self.judge.tracks:
            track.watches[OWNER].vouch()
        self._proved(t)

    def unlocked(self, t: float) -> None:
        """The owner is back. Whoever types next is judged like anybody else."""
        self._end_sitting(t)
        for track in self.judge.tracks:
            track.watches[OWNER].unlocked(t)
        self._proved(t)

    def end_visit_if_over(self, t: float) -> None:
        if self.belief.pause(t) >= self.settings.absence:
            if not self._is_resting:
                self._rest()
            self.visits.end()

    def refused(self) -> None:
        """An alarm was not passed."""
        self.belief.refused_at = self.now
        self.visits.end(is_refused=True)
        self.set_aside()

    def set_aside(self) -> None:
        """What led to the alarm is accepted only if the owner claims it."""
        self.learner.drop()
        self.recogniser.set_aside()
        self._set_aside = [track.watches[OWNER] for track in self.judge.tracks]
        for track in self.judge.tracks:
            track.watches[OWNER] = track.model.watch()
            track.watches[OWNER].adopt(self._vouches, track.key)

    def accept_aside(self, is_claimed: bool) -> None:
        self.recogniser.accept(self.now if is_claimed else None, was_refused=True)
        for watch in self._set_aside:
            watch.vouch()
        self._set_aside = []

    def introduce(self, name: str, t: float) -> None:
        """That person is sitting down: learn them until they leave, or their typing is known."""
        self.interrupt()
        self._proved(t)
        self.belief.unsettle()
        self.rules.shut_out()
        self.recogniser.introduce(name)

    def take_back(self, lessons: Lessons, t: float) -> None:
        """The visit at that time was not the owner's, so undo whatever it taught."""
        self.forget_unlearnt()
        for name, arrays in lessons.items():
            self.owner.restore(name, arrays or None)
        self.learner.changed |= {*lessons, *[PEOPLE] * bool(self.owner.people)}
        self.learner.lessons = {}
        lessons.clear()
        self.owner.people.disown(t)
        self.take_up(self.owner, self._profile)

    def forget_unlearnt(self) -> None:
        """The models have gone back, so nothing that was seen since may return to them."""
        self.learner.drop()
        self.recogniser.forget()
        self._set_aside = []
        self._vouches.clear()

    def _review(self) -> None:
        """Work out again what changes only with an opinion, the focus, the PIN or the profile."""
        self.belief.can_recognise = self.judge.can_recognise
        # A profile that only observes asks for no PIN, so it must not wait for one to learn.
        self.belief.has_pin = self._has_pin and self.settings.respond
        self.rules.review(self.settings, self.judge.standing(self.now), self._has_pin)
        self.belief.challenge_below = self.rules.least_confidence
        self.thresholds: Thresholds = self.rules.thresholds

    def _proved(self, t: float) -> None:
        self.now, self.rules.proved_at, self._is_resting = t, t, False
        self.exemptions.refill()
        self.belief.prove(t)
        self.recogniser.proved()
        self.visits.recognised()
        for track in self.judge.hands:
            track.restart()
        self.judge.forget_opinions()
        self._review()

    def _rest(self) -> bool:
        """A pause has begun. What is half measured belongs to whoever was here before it."""
        has_spoken = False
        for track in self.judge.hands:
            has_spoken |= self._sample(track, None)
            for watch in track.watches.values():
                watch.rest()
        self.recogniser.rest()
        self._is_resting = True
        return has_spoken

    def _end_sitting(self, t: float) -> None:
        self.exemptions.allowed.clear()
        self.visits.end()
        for track in self.judge.hands:
            track.restart()
        self.recogniser.rest()
        self.recogniser.left(t, is_long=True)

    def _take_use(self, event: Event, pause: float, cost: float, is_judged: bool) -> bool:
        """Return whether it ended a pause."""
        belief = self.belief
        if pause >= self.settings.absence:  # One that nobody has taught is new in each sitting.
            self._devices_seen.clear()
        if is_judged:
            self._meet(event)
        if self.rules.is_private and type(event) in (Key, Tap):
            self._private_samples = 2  # The last few keys of one may be left for the next.
        if has_paused := self._is_resting:
            self._end_pause(event.t, pause := math.inf if belief.left else pause)
        if not (is_watched := is_judged and not self.recogniser.pupil):
            cost = 0.0
        elif has_paused and cost and not self.judge.may_recognise:
            cost += 2 * ROOM  # There are no first words to wait for.
        belief.use(event.t, cost, self.thresholds)
        self._unrecorded_cost += cost
        is_unverified = belief.total >= VERIFIED_BELOW  # Any pause has just been counted in.
        # Until the owner can be recognised, all of their own use would be one.
        if is_watched and is_unverified and (belief.can_recognise or belief.owed):
            self.visits.use(event, self.rules.app)
        if has_paused or self._unrecorded_cost > LEAST_RECORDED:
            self._record(pause if has_paused else 0.0)
        return has_paused

    def _end_pause(self, t: float, pause: float) -> None:
        if self.belief.has_left(t):
            self.rules.shut_out()
            self.recogniser.left(t, is_long=False)
            self.visits.pause()
        if pause >= self.settings.absence:
            self._end_sitting(t)
        self._record(0.0)
        self._is_resting = False

    def _meet(self, event: Event) -> None:
        device = getattr(event, "device", "")
        for track in self.judge.wanting.get(type(event), ()):
            if (track.key, device) in self._devices_seen:
                continue
            if len(self._devices_seen) > MOST_DEVICES_SEEN:
                self._devices_seen.clear()
            self._devices_seen.add((track.key, device))
            is_anybodys = any(device in model.devices() for model in track.models.values())
            if track.model.is_new(device) and not (is_anybodys or self.recogniser.pupil):
                self.leave(Lapse.NEW_DEVICE)
                self._new_device = Cause(Kind.NEW_DEVICE, track.voice.group.spec.new_device, device)

    def _record(self, pause: float, *opinion: Any) -> None:
        if pause or opinion or self._unrecorded_cost:
            self.on_step(
                Step(self.confidence, not self._is_resting, pause, self._unrecorded_cost, *opinion)
            )
        self._unrecorded_cost = 0.0

    def _demand(self, is_judged: bool) -> tuple[Action | None, Cause | None]:
        belief, t = self.belief, self.now
        if cause := self.rules.demand(belief, t, self.recogniser.who):
            return Action.CHALLENGE, cause
        # A threshold may lie above full trust, and then it takes some doubt to cross it.
        may_ask = is_judged and belief.total and self.is_armed and self.settings.respond
        if not (may_ask and (action := belief.action(self.thresholds))):
            return None, None
        lapse, is_unproven = belief.lapse(t), belief.owed > 0
        share, group = max((share, name) for name, share in self._accusers())
        if lapse is Lapse.NEW_DEVICE:
            cause = self._new_device
        elif share and (share >= NAMED_FROM or not is_unproven):
            cause = Cause(Kind.SCORES, group)
        else:
            cause = Cause(Kind.UNVERIFIED, f"{NOT_RECOGNISED} {lapse or Lapse.ABSENCE}")
        is_by_rule = self.confidence >= self.settings.challenge_below
        return action, cause._replace(is_by_rule=is_by_rule)

    def _accusers(self) -> list[tuple[str, float]]:
        return [(name, self.belief.shares.get(name, 0.0)) for name in (*self.voices, "")]

    def _hear(self, event: Event) -> bool:
        """Return whether any group gave an opinion."""
        has_spoken = False
        for track in self.judge.wanting.get(event.kind if type(event) is Loss else type(event), ()):
            has_spoken |= self._sample(track, event)
        return has_spoken

    def _sample(self, track: Track, event: Event | None) -> bool:
        try:
            sample = track.sampler.flush() if event is None else track.sampler.push(event)
            return sample is not None and self._take(track, sample)
        except Exception as error:
            self._fail(track, error)
            return False

    def _take(self, track: Track, sample: object) -> bool:
        self.samples += 1
        voice, recogniser = track.voice, self.recogniser
        voice.fault, voice.latest = None, track
        if recogniser.pupil:
            answer: Opinion | str = f"learning {recogniser.pupil}"
        elif voice.rank:
            answer = recogniser.judge(track, sample)
        else:
            answer = track.watches[OWNER].judge(sample)
        if isinstance(answer, str):
            voice.opinion, voice.abstains = None, answer
        else:
            self._weigh(voice, answer)
        if voice.group.spec.opens_secrets and self._private_samples:
            self._private_samples -= 1
        elif not self.learner.is_shut:
            self._learn(track, sample)
        return not isinstance(answer, str)

    def _learn(self, track: Track, sample: object) -> None:
        belief, judge, recogniser = self.belief, self.judge, self.recogniser
        if track.voice.rank:
            recogniser.suspect(track, sample)
        if not (self.learner.is_on or recogniser.acceptance):
            return
        can_wait = judge.has_mature(track.voice.rank)
        if track.voice.rank:
            # Nothing vouches for itself: once the owner can be recognised, they must have been.
            is_unknown = judge.may_recognise and belief.lapse(self.now) not in (None, Lapse.DOUBT)
            is_trusted = belief.doubt(self.now) < TRUSTED_DOUBT and not is_unknown
            recogniser.teach(track, sample, is_trusted or not self.is_armed, can_wait)
            belief.can_recognise = belief.can_recognise or judge.can_recognise
        # Places and walks are seen between uses, and verify nobody, so a pause is no bar to them.
        elif recogniser.who == OWNER and (belief.accused < TRUSTED_DOUBT or not self.is_armed):
            if can_wait:
                self.learner.queue(OWNER, track, sample)
            else:
                self.learner.learn(OWNER, track, [sample])

    def _weigh(self, voice: Voice, opinion: Opinion) -> None:
        if not opinion.is_in_range:
            raise FloatingPointError("an opinion is out of range")
        if opinion.u < 0.5 and not self._has_pin and self.is_mature and voice.group.progress < 1:
            opinion = replace(opinion, evidence=0.0)  # With no PIN, a young model would lock.
        u = self.judge.hear(voice, opinion, self.now)
        if not voice.rank:  # Only context says where the machine is.
            self._review()
        if not opinion.verifies:
            clears = -self.belief.step(voice.name, u, voice.weight * opinion.evidence)
            if clears > (raised := self.belief.shares.get(voice.name, 0.0)):
                opinion = replace(opinion, evidence=opinion.evidence * raised / clears)
        self.belief.weigh(voice.name, u, voice.weight * opinion.evidence, self.thresholds)
        if voice.rank:
            self.visits.hear(opinion.support)
            if not self.belief.lapse(self.now):
                self.visits.recognised()
        self._record(0.0, voice.name, opinion.u, opinion.evidence)
        if self.belief.accused >= TRUSTED_DOUBT:
            self.learner.drop()

    def _fail(self, track: Track, error: Exception) -> None:
        if self._on_fault is None:
            raise error
        self._on_fault(track.voice.name, error)
        track.voice.opinion, track.voice.fault = None, type(error).__name__
        track.start_sampling()
        track.restart()
