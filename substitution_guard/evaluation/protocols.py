"""The list of protocols: which sets each runs on, and the figures that it reports."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..events import Command, Event, Key, Location, Motion, Move, Tap, Touch, as_taps
from ..profile.models import Profile
from . import learning, phone, remappers, replaying, returns, scoring
from .corpus import DataSet, Person
from .cuts import Change
from .folds import OTHER_STUDY, Case, Fold, FoldMaker
from .intervals import intervals
from .replaying import ATTACK_KEYS
from .states import STATES, TASKS
from .tallies import Figures, Tally, alarm_figures, pooled, score_figures, speed_figures
from .training.recipe import TooFewPeople

# Its sittings are weeks apart, on one keyboard.
TAKEOVER_SET = "typing-buffalo"
# Months on people's own computers.
DAILY_SET = "typing-tappy"


def _takeover_figures(tallies: Sequence[Tally]) -> Figures:
    figures = alarm_figures(tallies, per=100_000)
    return figures and speed_figures(pooled(tallies).lasted, ATTACK_KEYS) | figures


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
    run: Callable[[Case], Tally]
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


_takeover = partial(Protocol, Key, summarise=_takeover_figures, unit="100,000 keys")
_daily = partial(_takeover, summarise=_daily_figures, home=DAILY_SET)
_scored = partial(Protocol, summarise=score_figures)
_return = partial(Protocol, summarise=returns.return_figures, unit="100 returns")
_snatch = partial(
    Protocol, Motion, summarise=phone.snatch_figures, unit="100 recordings", needs_enrolment=False
)


def _changed(enrolled: Change, later: Change) -> Protocol:
    return _takeover(partial(replaying.takeover, enrolled=enrolled, later=later))


def _behind(change: Change) -> Protocol:
    """The owner and the impostors type through it from the first day."""
    return _changed(change, change)


def _alone(kind: type[Event], run: Callable[[Case], Tally], per: float, unit: str) -> Protocol:
    return Protocol(kind, run, partial(alarm_figures, per=per), unit)


PROTOCOLS = {
    "typing": _scored(Key, scoring.typing_windows),
    "blurred": _scored(Key, partial(scoring.typing_windows, change=scoring.without_tick)),
    "other-study": _scored(Key, scoring.other_study, folds=FoldMaker.from_another_study),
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
    "young": _takeover(replaying.young),
    "banked": _takeover(replaying.banked),
    "gaps-takeover": _behind(as_taps),
    "desk": _takeover(replaying.desk, is_chimeric=True),
    "travel": _takeover(partial(replaying.desk, owner_is_away=True), is_chimeric=True),
    "theft": _takeover(replaying.theft, is_chimeric=True, before="typing alone"),
    "poisoning": Protocol(Key, learning.poisoning, _poisoning_figures, before="first time"),
    "guest": Protocol(Key, learning.guests, _poisoning_figures, before="first time"),
    "drift": _scored(Key, learning.drift, before="learning off"),
    "keyboard-change": _takeover(learning.keyboard_change),
    "return-typing": _return(Key, returns.typing_return),
    "return-quiet": _return(Key, returns.quiet_return),
    "return-daily": replace(_alone(Key, returns.daily_returns, 1, "day"), home=DAILY_SET),
    "return-pointer": _return(Move, returns.pointer_return),
    "visitor": _return(Key, returns.after_a_visitor),
    "commands": _scored(Command, scoring.labelled_traces),
    "apps-alone": _alone(
        Command, partial(replaying.labelled, exposure=len), 2000, "2,000 commands"
    ),
    "pointer": _scored(Move, scoring.pointer_slices),
    "pointer-alone": _alone(Move, replaying.labelled, 40 * 3600, "40 hours"),
    "mobility": _scored(Location, scoring.mobility_hours),
    "mobility-alone": _alone(Location, replaying.mobility_alone, 7 * 86_400, "week"),
    "touch": _scored(Touch, partial(scoring.against_others, phone.stroke_windows)),
    "touch-alone": _alone(Touch, phone.touch_alone, 1000, "1,000 strokes"),
    "return-touch": _return(Touch, phone.touch_return),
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
        if (
            name in ("commands", "apps-alone", "pointer-alone", "return-pointer")
            and not data.is_labelled
        ):
            return False
        if name == "keyboard-change":
            return data.names_devices
        if name == "other-study" and data.name == OTHER_STUDY:
            return False
        if only or name == "typing" or PROTOCOLS[name].kind is not Key:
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
        return next((data.people for data in folds.sets if kind in data.group.kinds), ())

    commands, places = people_of(Command), people_of(Location)
    for name, data in runs:
        protocol = PROTOCOLS[name]
        if protocol.is_chimeric and min(len(commands), len(places)) < 2:
            yield Result(name, data.name, skipped="it needs sets of commands and of places too")
            continue
        try:
            cases = [
                Case(fold, index, profile, commands, places)
                for fold in protocol.folds(folds, data)
                for index in range(len(fold.people))
            ]
        except TooFewPeople:
            yield Result(name, data.name, skipped="too few other people to refit the prior from")
            continue
        yield Result(name, data.name, list(folds.map(protocol.run, cases)))
