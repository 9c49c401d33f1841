"""From events to a running confidence. Pure: no clock and no I/O, so every command shares it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..events import Activity, Event, Hands, Key, Tap, by_kind, is_keystroke
from ..fusion.rules import fuser
from ..groups.base import Model, Opinion
from ..groups.group import Group
from .causes import Cause, Kind
from .doubt import UNPROVEN, Doubt, doubt_at, rank
from .exemptions import Exemptions
from .models import Owner
from .profile import Profile
from .quarantine import Quarantine
from .situation import Situation, Thresholds, strictest
from .tripwires import TRIPWIRES

# Another group's standing doubt joins an update with this share of the update's evidence.
ECHO = 0.1
# Samples stay on probation while doubt is under the first; under the second, a dip is over.
TRUSTED_DOUBT = 2.5
SETTLED_DOUBT = 0.5
# After this long with nobody at the controls, judging resumes from some doubt.
LONG_GAP = 300.0
DOUBT_AFTER_GAP = 1.0
IN_USE_FOR = 120.0
LONG_SILENCE = 1800.0
# Whoever types this soon after giving the system password is the owner.
GRACE_KEYS = 200
GRACE_SECONDS = 120.0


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


class Track:
    """One model's share of the live stream."""

    def __init__(self, model: Model[Any], learns: bool) -> None:
        self.model, self.watch, self.quarantine = model, model.watch(), Quarantine(model)
        self._start = model.sampler if learns else model.judging_sampler
        self.start_sampling()

    def start_sampling(self) -> None:
        self.sampler = self._start()


@dataclass
class Voice:
    """One group's place in the engine."""

    group: Group
    weight: float
    learns: bool
    opinion: Opinion | None = None
    spoke_at: float = -math.inf
    abstains: str = "no input yet"
    # Its weight in the latest fusion.
    share: float = 0.0
    # The kind of error that its latest sample caused.
    fault: str | None = None

    def __post_init__(self) -> None:
        self.tracks = [Track(model, self.learns) for model in self.group.models]
        self.latest = self.tracks[0]

    def standing(self, t: float) -> Opinion | None:
        return self.opinion if abs(t - self.spoke_at) <= self.latest.model.stale_after else None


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
        self.owner = owner
        self._on_fault = on_fault
        self.situation = Situation()
        self.settings = profile.policy
        # Enough for a challenge, and too little for a lock.
        self._challenge_doubt = doubt_at(
            (profile.policy.challenge_below + profile.policy.lock_below) / 2 - 1e-9
        )
        self._learns = learns
        self._rule = fuser(profile.fuser)
        owner.choose(profile)
        self.voices = {
            name: Voice(owner.groups[name], weight, learns)
            for name, weight in profile.weights().items()
            if name in owner.groups
        }
        self._tracks = [(v, track) for v in self.voices.values() for track in v.tracks]
        self._wanting = by_kind((pair[1].model.kinds, pair) for pair in self._tracks)
        self._exemptions = Exemptions()
        self._tripwires = by_kind((t.kinds, t()) for t in TRIPWIRES if t.is_set(profile.policy))
        self.doubt = Doubt()
        self.fused: float | None = None
        self.now = 0.0
        # The groups that have learnt something since a caller last cleared this.
        self.changed: set[str] = set()
        self.samples = 0
        self._used_at = -math.inf
        self._judged_at: float | None = None
        self._postponed: Cause | None = None
        self._grace_keys = -1
        self._unlocked_at = -math.inf

    @property
    def is_mature(self) -> bool:
        return any(voice.group.progress >= 1 for voice in self.voices.values())

    def observe(self, event: Event, hears_injection: bool = True) -> Update | None:
        self.now = t = event.t
        policy = self.settings
        self.situation.follow(event)
        if type(event) is Key and self._exemptions.covers(event, policy.exempt_devices):
            return None
        for tripwire in self._tripwires.get(type(event), ()):
            cause = tripwire.observe(event, policy)
            if cause and policy.respond and (hears_injection or self.is_mature):
                return self._alarm(cause)
        if isinstance(event, Hands) and self.situation.is_exempt(policy):
            return None
        self._grace_keys -= is_keystroke(event)
        in_use = isinstance(event, (Hands, Activity))
        if in_use:
            self._used_at = t
        update = self._hear(event)
        if in_use and self._postponed is not None:
            cause, self._postponed = self._postponed, None
            return self._update(True, cause, update.score if update else None)
        return update

    def _hear(self, event: Event) -> Update | None:
        update = None
        for voice, track in self._wanting.get(type(event), ()):
            try:
                if (sample := track.sampler.push(event)) is not None:
                    voice.latest = track
                    update = self._take(voice, sample, event) or update
            except Exception as error:
                self._fail(voice, error)
        return update

    def rehear(self, score: Score) -> Update | None:
        """Weigh a recorded score as if its group had just given it."""
        if (voice := self.voices.get(score.group)) is None:
            return None
        self.now = score.t
        self._used_at = score.t if score.in_use else -math.inf
        voice.opinion, voice.spoke_at = Opinion(score.u, {}, score.evidence), score.t
        return self._weigh(voice, voice.opinion)

    def inherit(self, doubts: Mapping[str, float]) -> None:
        """Go on from another engine's doubt, but for groups that could no longer clear theirs."""
        for name, doubt in doubts.items():
            if self.voices[name].group.progress >= 1 if name in self.voices else self.is_mature:
                self.doubt.add(doubt, name)

    def doubts(self) -> dict[str, float]:
        """Return the doubt by group, and under `UNPROVEN` that which is no group's."""
        doubts = {name: self.doubt.of(name) for name in self.voices}
        doubts[UNPROVEN] = self.doubt.total - sum(doubts.values())
        return {name: doubt for name, doubt in doubts.items() if doubt > 1e-9}

    def interrupt(self) -> None:
        """Events are about to be missed: forget those that are half measured."""
        for _, track in self._tracks:
            track.start_sampling()

    def challenge_passed(self) -> None:
        """The owner is here, so what led to the alarm was theirs."""
        for voice, track in self._tracks:
            self._learn(voice, track, track.quarantine.release_all())
            track.watch.vouch()
        self._restore()

    def drop_unlearnt(self) -> None:
        """An alarm went unanswered. A later unlock proves nothing about who caused it."""
        for _, track in self._tracks:
            track.quarantine = Quarantine(track.model)

    def unlocked(self, t: float, teaches: bool = True) -> None:
        """The system password was given. If that is only hearsay, it `teaches` nothing."""
        for _, track in self._tracks:
            track.quarantine.drop_doubted()
            track.watch.unlocked(t)
        self._restore()
        self._unlocked_at, self._grace_keys = t, GRACE_KEYS if teaches else -1

    def _restore(self) -> None:
        self.doubt = Doubt()
        self.fused = self._judged_at = self._postponed = None
        for voice in self.voices.values():
            voice.opinion, voice.share, voice.abstains = None, 0.0, "no input yet"

    def _take(self, voice: Voice, sample: object, event: Event) -> Update | None:
        self.samples += 1
        voice.fault = None
        in_grace = self._grace_keys >= 0 and 0 <= self.now - self._unlocked_at <= GRACE_SECONDS
        if in_grace and isinstance(event, Key | Tap):
            self._learn(voice, voice.latest, [sample])
            return None
        return self._judge(voice, sample)

    def _fail(self, voice: Voice, error: Exception) -> None:
        if self._on_fault is None:
            raise error
        self._on_fault(voice.group.spec.name, error)
        voice.opinion, voice.fault = None, type(error).__name__
        for track in voice.tracks:
            track.start_sampling()
            track.watch.restart()

    def _judge(self, voice: Voice, sample: object) -> Update | None:
        answer = voice.latest.watch.judge(sample)
        update = None
        if isinstance(answer, str):
            voice.opinion, voice.abstains = None, answer
        elif not answer.is_in_range:
            raise FloatingPointError("an opinion is out of range")
        else:
            voice.opinion, voice.spoke_at, voice.abstains = answer, self.now, "no recent input"
            update = self._weigh(voice, answer)
        if self._learns:
            trusted = self._present_doubt() < TRUSTED_DOUBT
            if trusted and self._is_best_judge(voice):
                self._learn(voice, voice.latest, [sample])
            else:
                self._learn(voice, voice.latest, voice.latest.quarantine.add(sample, trusted))
        return update

    def _is_best_judge(self, voice: Voice) -> bool:
        """Whether no group of this rank or above is mature, so that waiting would show little."""
        own = rank(voice.group.spec.name)
        return not any(v.group.progress >= 1 and rank(n) >= own for n, v in self.voices.items())

    def _weigh(self, speaker: Voice, opinion: Opinion) -> Update:
        name, is_context = speaker.group.spec.name, not speaker.group.spec.rank
        if not is_context:
            if self._judged_at is not None and abs(self.now - self._judged_at) > LONG_GAP:
                self.doubt.at_least(DOUBT_AFTER_GAP)
                for _, track in self._tracks:  # They may be an earlier visitor's.
                    track.quarantine.end_sitting()
            self._judged_at = self.now

        step = self._fuse(speaker, opinion)
        accuses, cause = step > 0, Cause(Kind.SCORES, name)
        in_use = not is_context or abs(self.now - self._used_at) <= IN_USE_FOR
        if not in_use:
            # Idleness may earn a challenge when the device is next used, but never a lock.
            self.doubt.add(min(step, max(0.0, self._challenge_doubt - self.doubt.total)), name)
            is_low = self.doubt.confidence < self.settings.challenge_below
            self._postponed = (cause if accuses else self._postponed) if is_low else None
            accuses = False
        else:
            self.doubt.add(step, name)
        score = Score(self.now, name, opinion.u, opinion.evidence, in_use)
        # With no prompt to answer it, an alarm would keep a new keyboard from ever being learnt.
        if opinion.alarm is not None and self.settings.respond:
            return self._alarm(Cause(Kind.NEW_DEVICE, opinion.alarm), score)
        self._review_quarantines()
        return self._update(accuses, cause, score)

    def _fuse(self, speaker: Voice, opinion: Opinion) -> float:
        """Return the step in doubt. Trust counts once, when it is new; doubt also echoes."""
        heard, shares = [], []
        for voice in self.voices.values():
            voice.share = 0.0
            standing = voice.opinion and voice.standing(self.now)
            if standing is not None and (voice is speaker or standing.u < 0.5):
                voice.share = voice.weight * opinion.evidence * (1 if voice is speaker else ECHO)
                heard.append(standing.u)
                shares.append(voice.share)
        self.fused = self._rule(heard, shares)
        step = sum(shares) * (1 - 2 * self.fused)
        if len(heard) == 1:
            return step
        # Under some rules a mild doubt would water down a grave one.
        return max(step, speaker.share * (1 - 2 * self._rule([opinion.u], [1.0])))

    def _alarm(self, cause: Cause, score: Score | None = None) -> Update:
        self.doubt.at_least(self._challenge_doubt)
        self._review_quarantines()
        return self._update(True, cause, score)

    def _update(self, accuses: bool, cause: Cause, score: Score | None) -> Update:
        return Update(self.now, self.doubt.confidence, accuses, cause, self.thresholds(), score)

    def thresholds(self) -> Thresholds:
        opinions = [said for voice in self.voices.values() if (said := voice.standing(self.now))]
        return strictest(self.settings, self.situation.rules(self.settings, opinions))

    def _present_doubt(self) -> float:
        """Leave out groups that fell silent long ago, or they would stop the others learning."""
        silent = (n for n, v in self.voices.items() if abs(self.now - v.spoke_at) > LONG_SILENCE)
        return self.doubt.total - sum(map(self.doubt.of, silent))

    def _review_quarantines(self) -> None:
        if not self._learns:
            return
        doubt = self._present_doubt()
        for _, track in self._tracks:
            if doubt >= TRUSTED_DOUBT:
                track.quarantine.doubt_all()
            elif doubt < SETTLED_DOUBT:
                track.quarantine.drop_doubted()

    def _learn(self, voice: Voice, track: Track, samples: list[Any]) -> None:
        if self._learns and samples:
            try:
                for sample in samples:
                    track.model.learn(sample)
            except Exception as error:
                self._fail(voice, error)
            self.changed.add(voice.group.spec.name)
