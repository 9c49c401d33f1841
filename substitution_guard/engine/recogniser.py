"""Whose the hands are, if the owner trusts more than their own; and so whose models learn."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any

from ..groups.calibration import Opinion
from .acceptance import PLAINLY, Acceptance
from .belief import Belief
from .judge import Track
from .learning import TRUSTED_DOUBT, Learner
from .people import ACCEPTED, OWNER, PEOPLE, People
from .quarantine import Quarantine
from .speakers import MOST_DOUBT, Speakers, handicapped

Suspects = dict[object, Quarantine[Any]]
# Samples of the owner's plain typing, in a row. The first few are judged with earlier keys.
VISIT_ENDS_AFTER = 3


class News(StrEnum):
    # Somebody other than the owner has been recognised, for the first time in this sitting.
    RECOGNISED = "recognised"
    # A way of typing has earned the PIN on enough days.
    TRUSTED = "trusted"


class Recogniser:
    def __init__(self, belief: Belief, learner: Learner, people: People) -> None:
        self._belief, self._learner, self._people = belief, learner, people
        self._tracks: Sequence[Track] = ()
        self._speakers = Speakers()
        self.on_news: Callable[[News, str], None] = lambda *_: None
        self._told: set[str] = set()
        self.acceptance: Acceptance | None = None
        # Whoever the owner has said is sitting down. They are learnt, and not judged.
        self.pupil: str | None = None
        # The samples behind the present doubt, and those behind the last alarm that was refused.
        self._suspects: Suspects = {}
        self._aside: Suspects = {}
        # Who fitted the latest sample best.
        self._best = OWNER
        self._plain_samples = 0

    @property
    def who(self) -> str:
        return self.pupil or self._speakers.who

    def serve(self, people: People, tracks: Sequence[Track]) -> None:
        self._people, self._tracks = people, tracks
        self.pupil = self.pupil if self.pupil in people else None
        self._listen()

    def judge(self, track: Track, sample: object) -> Opinion | str:
        """Return the answer of whoever's models fit best."""
        answers = {name: watch.judge(sample) for name, watch in track.watches.items()}
        said = {name: one for name, one in answers.items() if not isinstance(one, str)}
        if self.acceptance and OWNER in said and self.acceptance.is_refuted_by(said[OWNER]):
            self.end_acceptance()
            said = {name: one for name, one in said.items() if name in track.watches}
        if self.acceptance:
            self.acceptance.amend(said, self._people.keys() - self._people.trusted.keys())
        for name in said.keys() - {OWNER}:
            spec = track.voice.group.spec
            # A PIN has just been given for accepted hands, and their models are young.
            eased = 0.0 if name == ACCEPTED else self._belief.eased(spec.name)
            said[name] = handicapped(said[name], spec, eased)
        if not said:
            return answers[OWNER]
        voice, speakers, was = track.voice, self._speakers, self._speakers.who
        steps = {
            name: self._belief.step(voice.name, one.u, voice.weight * one.evidence)
            for name, one in said.items()
        }
        self._best = best = speakers.hear(steps, self._everybody)
        if speakers.who != was:
            self._belief.unsettle()
            self._learner.drop(was)
        for name, doubt in speakers.doubts.items():
            if doubt >= TRUSTED_DOUBT:
                self._learner.drop(name)
            if doubt >= MOST_DOUBT and name != best:  # It would be slow to see them take over.
                track.watches[name].restart()
        # A young model may be of whoever came first, so it opens no secret.
        theirs = said.get(speakers.who) if voice.group.spec.opens_secrets else None
        if theirs and theirs.assures and track.models[speakers.who].progress >= 1:
            self._assure(theirs)
        else:
            self._plain_samples = 0
        return said.get(best) or answers[OWNER]

    def teach(self, track: Track, sample: object, is_trusted: bool, can_wait: bool) -> None:
        """If no mature group could speak against the sample, it `can_wait` for nothing."""
        best, acceptance = self._best, self.acceptance
        if self.pupil:
            self._learner.learn(self.pupil, track, [sample])
            if self._people[self.pupil].groups["typing"].progress >= 1:
                self.dismiss()
        elif acceptance and best == ACCEPTED:
            if acceptance.believes:
                self._grow(acceptance, track, sample)
        elif is_trusted and best == self.who and best in track.models:
            if can_wait or best != OWNER:
                self._learner.queue(best, track, sample)
            else:
                self._learner.learn(best, track, [sample])

    def suspect(self, track: Track, sample: object) -> None:
        if self._belief.shares.get(track.voice.name):
            self._suspects.setdefault(track.key, Quarantine(track.model)).add(sample)
        else:
            self._suspects.pop(track.key, None)

    # What ends one person's turn.

    def rest(self) -> None:
        """Whoever gives the PIN after a pause does not speak for what came before it."""
        self._suspects, self._speakers.doubts = {}, {}

    def left(self, t: float, is_long: bool) -> None:
        """Somebody else may have sat down. After a long pause, it is another sitting."""
        acceptance = self.acceptance
        if acceptance and (acceptance.is_forming or (is_long and t > acceptance.lasts_until)):
            self.end_acceptance()
        if is_long:
            self.dismiss()
            self._told.clear()
            self._learner.lessons = {}

    def proved(self) -> None:
        """The owner is here, so any lesson is over."""
        self._suspects, self._speakers, self._best, self.pupil = {}, Speakers(), OWNER, None

    # What the owner says.

    def accept(self, earned_at: float | None, was_refused: bool = False) -> None:
        """The doubted hands may stay. A PIN has earned that, unless it is only to end a loop."""
        suspects = self._aside if was_refused else self._suspects
        self._aside = {}
        if not suspects:
            return
        # One that is formed, and did not fit these, is of somebody else.
        if self.acceptance is None or self.acceptance.is_formed:
            self.acceptance = Acceptance(self._people)
        self.acceptance.earned_at = earned_at or self.acceptance.earned_at
        self._listen()
        for track in self._tracks:
            if doubted := suspects.get(track.key):
                self._learner.learn(ACCEPTED, track, doubted.samples())

    def set_aside(self) -> None:
        self._aside, self._suspects = self._suspects, {}

    def forget(self) -> None:
        self._aside, self._suspects = {}, {}
        self.end_acceptance()

    def end_acceptance(self) -> None:
        self.acceptance = None
        self._listen()

    def introduce(self, name: str) -> None:
        self.pupil = name
        self._learner.drop()
        self.forget()

    def dismiss(self) -> None:
        if self.pupil:
            self._speakers.who, self.pupil = self.pupil, None
            self._belief.unsettle()

    def _assure(self, opinion: Opinion) -> None:
        is_news, who = self._belief.assure(opinion.support), self.who
        is_plain = who == OWNER and opinion.u > PLAINLY and not self._belief.unsure
        self._plain_samples = self._plain_samples + 1 if is_plain else 0
        if self._plain_samples > VISIT_ENDS_AFTER:
            self._learner.lessons = {}
        if is_news and who not in (OWNER, ACCEPTED, *self._told):
            self._told.add(who)
            self.on_news(News.RECOGNISED, who)

    def _grow(self, acceptance: Acceptance, track: Track, sample: object) -> None:
        is_due = acceptance.earned_at is not None and acceptance.is_formed
        if self._learner.is_on and (is_due or acceptance.person in self._people.values()):
            self._learner.will_change(PEOPLE)
            if name := acceptance.keep(self._people):
                if self._people[name].is_trusted:
                    self.on_news(News.TRUSTED, name)
                    self.acceptance, self._best = None, name
                    self._speakers.who, self._speakers.doubts[name] = name, 0.0
                self._listen()
                return
        self._learner.learn(ACCEPTED, track, [sample])

    def _listen(self) -> None:
        people, acceptance = self._people.trusted, self.acceptance
        if acceptance:
            people[ACCEPTED] = acceptance.person
        self._everybody = [OWNER, *people]
        if acceptance and acceptance.earned_at is not None:  # It may be a way of an earlier day.
            people |= self._people
        for track in self._tracks:
            track.listen_for(people)
