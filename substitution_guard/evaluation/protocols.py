"""The list of protocols: which sets each runs on, and the figures that it reports."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..events import App, Command, Event, Key, Location, Motion, Move, Tap, Touch, as_taps
from ..profile.models import Profile
from . import learning, phone, remappers, replaying, scoring, trust, walk_away
from .corpus import DataSet, Person, events_of
from .cuts import Change
from .folds import OTHER_STUDY, Case, Fold, FoldMaker
from .intervals import intervals
from .replaying import ATTACK_KEYS
from .states import STATES, TASKS
from .tallies import Figures, Tally, alarm_figures, pooled, score_figures, speed_figures
from .training.recipe import TooFewPeople
from .tuning import CURVE

Run = Callable[[Case], Tally]

# Its sittings are weeks apart, on one keyboard.
TAKEOVER_SET = "typing-buffalo"
# Months on people's own computers.
DAILY_SET = "typing-tappy"
PAUSES = {"30s": 30.0, "2m": 120.0, "10m": 600.0}
TIMEOUTS = {"30s": 30.0, **{f"{minutes}m": 60.0 * minutes for minutes in (1, 2, 4, 8, 15, 30)}}


def _takeover_figures(tallies: Sequence[Tally]) -> Figures:
    figures = alarm_figures(tallies, per=100_000)
    lasted = pooled(tallies).lasted
    return speed_figures(lasted, ATTACK_KEYS) | figures if figures and lasted else {}


def _daily_figures(tallies: Sequence[Tally]) -> Figures:
    episodes, keys = sum(t.episodes for t in tallies), sum(t.exposure for t in tallies)
    figures = _takeover_figures(tallies)
    return figures and figures | {"episodes": episodes, "episode_rate": episodes / keys * 100_000}


def _poisoning_figures(tallies: Sequence[Tally]) -> Figures:
    lasted = pooled(tallies).lasted
    if not lasted:
        return {}
    escaped = sum(keys > ATTACK_KEYS for keys in lasted) / len(lasted)
    return speed_figures(lasted, ATTACK_KEYS) | {"attacks": len(lasted), "never_caught": escaped}


@dataclass(frozen=True)
class Protocol:
    # It runs on the sets of whichever group takes these.
    kind: type[Event]
    run: Run
    summarise: Callable[[Sequence[Tally]], Figures]
    # What false alarms are counted in.
    unit: str | None = None
    # What the `before` figures are, if there are any.
    before: str | None = None
    is_chimeric: bool = False
    needs_enrolment: bool = True
    folds: Callable[[FoldMaker, DataSet], list[Fold]] = FoldMaker.of
    # Of the sets of keys, it runs on this one alone if that is there and none is asked for.
    home: str = TAKEOVER_SET
    needs: Callable[[DataSet], bool] = lambda _: True
    # The rest count what evidence alone does, so they run without `prove_on_return`.
    heeds_pauses: bool = False


def _is_labelled(data: DataSet) -> bool:
    return data.is_labelled


def _is_daily(data: DataSet) -> bool:
    """Whether it holds more than one short task."""
    return any(len(person.later) > 1 for person in data.people)


def _has(kind: type[Event], data: DataSet) -> bool:
    return any(type(event) is kind for event in events_of(data.people[0].enroll[0]))


_has_keys, _has_focus = partial(_has, Key), partial(_has, App)
_takeover = partial(Protocol, Key, summarise=_takeover_figures, unit="100,000 keys")
_daily = partial(_takeover, summarise=_daily_figures, home=DAILY_SET)
_scored = partial(Protocol, summarise=score_figures)
_away = partial(Protocol, summarise=walk_away.visit_figures, unit="100 returns", heeds_pauses=True)
_snatch = partial(
    Protocol, Motion, summarise=phone.snatch_figures, unit="100 recordings", needs_enrolment=False
)


def _changed(enrolled: Change, later: Change) -> Protocol:
    return _takeover(partial(replaying.takeover, enrolled=enrolled, later=later))


def _behind(change: Change) -> Protocol:
    """The owner and the impostors type through it from the first day."""
    return _changed(change, change)


def _alone(kind: type[Event], run: Run, per: float, unit: str, **more: Any) -> Protocol:
    return Protocol(kind, run, partial(alarm_figures, per=per), unit, **more)


def _evening(run: Run) -> Protocol:
    return _alone(Key, run, 1, "evening", before="before the visit", heeds_pauses=True)


def _a_day(run: Run) -> Protocol:
    return _alone(Key, run, 1, "day", home=DAILY_SET, heeds_pauses=True)


def _family(
    name: str, make: Callable[[Any], Protocol], by: Mapping[Any, Any]
) -> dict[str, Protocol]:
    return {f"{name}-{label}": make(value) for label, value in by.items()}


def _counts(*counts: int) -> dict[int, int]:
    return {count: count for count in counts}


PROTOCOLS = {
    "typing": _scored(Key, scoring.typing_windows),
    "blurred": _scored(Key, partial(scoring.typing_windows, change=scoring.without_tick)),
    "other-study": _scored(
        Key,
        scoring.other_study,
        folds=FoldMaker.from_another_study,
        needs=lambda data: data.name != OTHER_STUDY,
    ),
    "spanish": _scored(Key, scoring.typing_windows, home="typing-spanish"),
    "gaps-only": _scored(Key, partial(scoring.typing_windows, change=as_taps)),
    "takeover": _takeover(replaying.takeover),
    "backwards": _takeover(replaying.backwards),
    "daily": _daily(replaying.daily),
    "daily-learning": _daily(partial(replaying.daily, learns=True)),
    **{f"states-{name}": _takeover(partial(replaying.in_state, STATES[name])) for name in STATES},
    **{
        f"learning-{name}": _takeover(partial(replaying.in_state, STATES[name], learns=True))
        for name in TASKS
    },
    "remapped": _behind(remappers.home_row_mods),
    "remapped-space": _behind(remappers.space_layer),
    "remapped-slowly": _behind(remappers.slow_taps),
    "remapper-comes": _changed(list, remappers.home_row_mods),
    "remapper-goes": _changed(remappers.home_row_mods, list),
    "batched": _behind(remappers.batched),
    "stalled": _changed(list, remappers.stalled),
    "young": _takeover(replaying.young),
    "banked": _takeover(replaying.banked),
    "gaps-takeover": _behind(as_taps),
    "desk": _takeover(replaying.desk, is_chimeric=True),
    "travel": _takeover(partial(replaying.desk, owner_is_away=True), is_chimeric=True),
    "theft": _takeover(replaying.theft, is_chimeric=True, before="typing alone"),
    "poisoning": Protocol(Key, learning.poisoning, _poisoning_figures, before="first time"),
    "guest": Protocol(Key, learning.guests, _poisoning_figures, before="first time"),
    "drift": _scored(Key, learning.drift, before="learning off"),
    "keyboard-change": _takeover(learning.keyboard_change, needs=lambda data: data.names_devices),
    **_family("away-prose", lambda s: _away(Key, partial(walk_away.prose, pause=s)), PAUSES),
    "away-shell": _away(Key, walk_away.shell),
    "away-sips": _away(Key, walk_away.sips),
    "away-quiet": _away(Key, walk_away.quiet),
    "visitor": _away(Key, walk_away.after_a_visitor),
    **_family(
        "away-pointing",
        lambda s: _away(Move, partial(walk_away.pointing, pause=s), needs=_is_daily),
        PAUSES,
    ),
    **_family(
        "learnt-keys",
        lambda n: _away(Key, partial(walk_away.prose, learnt=n)),
        _counts(100, 300, 600, 1200, 2400),
    ),
    **_family(
        "learnt-strokes",
        lambda n: _away(Move, partial(walk_away.pointing, learnt=n), needs=_is_labelled),
        _counts(20, 60, 250, 1000),
    ),
    "secret-typing": _away(Key, trust.secret_by_typing),
    "secret-retries": _away(Key, partial(trust.secret_by_typing, tries=trust.RETRIES)),
    "secret-pointing": _away(Move, trust.secret_by_pointing, needs=_is_daily),
    "secret-30s": _away(
        Move, partial(trust.secret_by_pointing, pause=30, seconds=3), needs=_is_daily
    ),
    **_family(
        "evening",
        lambda returns: _evening(partial(trust.after_an_evening, returns=returns)),
        {"visitor": True, "others": False},
    ),
    "partner": _takeover(trust.with_a_partner, before="the owner alone"),
    "partner-away": _away(Key, trust.away_with_a_partner),
    "prompts-typing": _a_day(walk_away.typing_prompts),
    "visits-typing": _alone(
        Key, walk_away.own_visits, 7, "week", home=DAILY_SET, heeds_pauses=True
    ),
    "visits-pointing": _alone(
        Move,
        partial(walk_away.own_visits, per=walk_away.WORKING_DAY),
        1,
        "8 hours",
        needs=_is_daily,
        heeds_pauses=True,
    ),
    "first-days-typing": _a_day(walk_away.first_days),
    "first-days-pointing": _alone(
        Move, walk_away.first_days, 1, "8 hours", needs=_is_daily, heeds_pauses=True
    ),
    "prompts-taps": _a_day(partial(walk_away.typing_prompts, taps=True)),
    "prompts-pointing": _alone(
        Move, walk_away.pointing_prompts, 8 * 3600, "8 hours", needs=_is_daily, heeds_pauses=True
    ),
    **_family(
        "curve",
        lambda point: _a_day(partial(walk_away.typing_prompts, point=point)),
        {point[0]: point for point in CURVE if point[0] in (0.01, 0.05, 0.1, 0.3, 0.6, 0.8)},
    ),
    **_family("timeout", lambda seconds: _a_day(partial(walk_away.timeout, seconds)), TIMEOUTS),
    **_family(
        "fusion",
        lambda alone: _scored(Move, partial(scoring.fusion, alone=alone), needs=_has_keys),
        {"typing": "typing", "pointer": "pointer", "both": None},
    ),
    "commands": _scored(Command, scoring.labelled_traces, needs=_is_labelled),
    "apps-alone": _alone(
        Command,
        partial(replaying.labelled, exposure=len),
        2000,
        "2,000 commands",
        needs=_is_labelled,
    ),
    "focus": _scored(App, scoring.focus_windows, needs=_has_focus),
    "focus-days": _alone(App, replaying.whole_days, 7, "week", needs=_has_focus),
    "pointer": _scored(Move, scoring.pointer_slices),
    "everyday-pointer": _scored(Move, scoring.everyday_pointer, needs=_is_daily),
    "pointer-alone": _alone(Move, replaying.labelled, 40 * 3600, "40 hours", needs=_is_labelled),
    "mobility": _scored(Location, scoring.mobility_hours),
    "mobility-alone": _alone(Location, replaying.mobility_alone, 7 * 86_400, "week"),
    "touch": _scored(Touch, partial(scoring.against_others, phone.stroke_windows)),
    "touch-alone": _alone(Touch, phone.touch_alone, 1000, "1,000 strokes"),
    **_family("away-swiping", lambda s: _away(Touch, partial(walk_away.pointing, pause=s)), PAUSES),
    "taps": _scored(Tap, partial(scoring.against_others, phone.tap_windows)),
    "gait": _scored(Motion, phone.gait_slices),
    "gait-alone": _alone(Motion, phone.gait_alone, 100, "100 walks"),
    "snatch": _snatch(phone.snatch),
    "snatch-jogging": _snatch(partial(phone.snatch, is_jogging=True)),
}


@dataclass(frozen=True)
class Result:
    protocol: str
    data_set: str
    tallies: Sequence[Tally] = ()
    skipped: str | None = None

    def as_json(self) -> Figures:
        protocol = PROTOCOLS[self.protocol]
        figures = protocol.summarise(self.tallies) if self.tallies else {}
        head = {"protocol": self.protocol, "set": self.data_set}
        if not figures:
            return head | {"skipped": self.skipped or "its traces give nothing to measure"}
        figures |= {"people": len(self.tallies), "chimeric": protocol.is_chimeric}
        figures["intervals"] = intervals(self.tallies, protocol.summarise)
        if protocol.unit:
            figures["false_alarms_per"] = protocol.unit
        if protocol.before:
            earlier = protocol.summarise([tally.before for tally in self.tallies if tally.before])
            figures["before"] = {"what": protocol.before} | earlier
        return head | figures


def expand(name: str) -> list[str]:
    """Return the protocol of this name, or else those that it begins, as `states` does five."""
    family = [known for known in PROTOCOLS if known.startswith(f"{name}-")]
    return family if family and name not in PROTOCOLS else [name]


def plan(
    sets: Sequence[DataSet], names: Collection[str], only: Collection[str]
) -> list[tuple[str, DataSet]]:
    """Pair the named protocols with the sets that suit them, among `only` if it names any."""
    chosen = [data for data in sets if not only or data.name in only]
    present = {data.name for data in chosen}

    def suits(name: str, data: DataSet) -> bool:
        if not phone.suits(PROTOCOLS[name].kind, PROTOCOLS[name].needs_enrolment, data):
            return False
        if not PROTOCOLS[name].needs(data):
            return False
        if only or name in ("typing", "keyboard-change") or PROTOCOLS[name].kind is not Key:
            return True
        home = PROTOCOLS[name].home
        return data.name == home or not present & {home, TAKEOVER_SET}

    return [
        (name, data)
        for name, protocol in PROTOCOLS.items()
        for data in chosen
        if name in names and protocol.kind in data.group.kinds and suits(name, data)
    ]


def evaluate(
    folds: FoldMaker, runs: Sequence[tuple[str, DataSet]], profile: Profile
) -> Iterator[Result]:
    def people_of(kind: type[Event]) -> tuple[Person, ...]:
        suited = (data for data in folds.sets if kind in data.group.kinds)
        return next((data.people for data in suited if not _has_focus(data)), ())

    commands, places = people_of(Command), people_of(Location)
    for name, data in runs:
        protocol = PROTOCOLS[name]
        if protocol.is_chimeric and min(len(commands), len(places)) < 2:
            yield Result(name, data.name, skipped="it needs sets of commands and of places too")
            continue
        heeded = profile if protocol.heeds_pauses else profile.with_policy(prove_on_return=False)
        try:
            cases = [
                Case(fold, index, heeded, commands, places)
                for fold in protocol.folds(folds, data)
                for index in range(len(fold.people))
            ]
        except TooFewPeople:
            yield Result(name, data.name, skipped="too few other people to refit the prior from")
            continue
        yield Result(name, data.name, list(folds.map(protocol.run, cases)))
