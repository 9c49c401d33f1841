"""A generated owner, a pause and a generated visitor, through the real engine."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..engine.causes import AlarmRecord, Cause
from ..engine.engine import Engine, Update
from ..engine.models import Owner
from ..engine.reports import describe_causes
from ..engine.visits import Visit
from ..events import App, Button, Event, is_keystroke
from ..groups.pointer.generated import Hand
from ..groups.typing.generated import Typist
from ..profile.models import Profile

OWNER, INTRUDER = "owner", "intruder"
PEOPLE = {
    OWNER: (Typist(1, hold=0.085, gap=0.15), Hand()),
    INTRUDER: (Typist(2, hold=0.11, gap=0.18), Hand(reach_time=0.65, settle=0.25, hold=0.13)),
}
TAUGHT_KEYS, TAUGHT_STROKES = 6000, 1100


class Scene(NamedTuple):
    """After `pause` seconds, somebody points in a browser and then types in a terminal."""

    name: str
    who: str
    pause: float
    strokes: int
    keys: int


WORK = Scene("work", OWNER, pause=0, strokes=10, keys=100)
RETURN = Scene("return", OWNER, pause=120, strokes=0, keys=40)
VISIT = Scene("visit", INTRUDER, pause=120, strokes=3, keys=1000)


@dataclass(frozen=True)
class Step:
    """What the guard thinks, after so much of a scene."""

    who: str
    scene: str
    keys: int
    clicks: int
    confidence: float
    verified: bool
    alarm: AlarmRecord | None = None


class Story:
    """It has been played once it is made. It ends at the visitor's first alarm, if there is one."""

    def __init__(self, profile: Profile, start: float) -> None:
        typist, hand = PEOPLE[OWNER]
        owner = Owner(b"", {})
        lessons = typist.events(TAUGHT_KEYS), hand.events(TAUGHT_STROKES)
        owner.enroll([owner.sample(lesson) for lesson in lessons])
        owner.train(profile)
        self._engine = Engine(owner, profile.with_policy(respond=True), learns=False)
        self._engine.set_has_pin(True)
        self._engine.now = start
        # Why the visitor was asked, and the record of the visit.
        self.cause: Cause | None = None
        self.visits: list[Visit] = []
        self._engine.visits.on_visit = self.visits.append
        self.steps = [step for scene in (WORK, RETURN, VISIT) for step in self._play(scene)]

    def _play(self, scene: Scene) -> Iterator[Step]:
        engine, keys, clicks = self._engine, 0, 0

        def step(t: float) -> Step:
            confidence, is_verified = engine.belief.confidence(t), not engine.belief.lapse(t)
            return Step(scene.who, scene.name, keys, clicks, confidence, is_verified)

        yield step(start := engine.now + scene.pause)
        for event in _events(scene, start):
            keys += is_keystroke(event)
            clicks += (is_click := type(event) is Button and event.down)
            update = engine.observe(event)
            if update and update.cause:
                yield replace(step(event.t), alarm=self._alarm(update, update.cause, keys))
                if scene.who == INTRUDER:
                    self.cause = update.cause
                    engine.refused()
                    return
                engine.challenge_passed()
            elif is_click or (update and keys):
                yield step(event.t)

    def _alarm(self, update: Update, cause: Cause, keys: int) -> AlarmRecord:
        return {
            "t": update.t,
            "keys": keys,
            "action": update.action,
            "reason": cause.reason,
            "cause": cause.kind,
            "device": cause.device or None,
            "confidence": update.confidence,
            "causes": describe_causes(self._engine),
        }


def _events(scene: Scene, start: float) -> list[Event]:
    typist, hand = PEOPLE[scene.who]
    events: list[Event] = [App(start, "firefox"), *hand.events(scene.strokes, 1, start=start)]
    turned = events[-1].t + 0.5
    return [*events, App(turned, "terminal"), *typist.events(scene.keys, 1 + scene.strokes, turned)]
