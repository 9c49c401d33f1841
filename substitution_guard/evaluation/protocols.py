"""The list of protocols: which sets each runs on, and the figures that it reports."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ..engine.profile import Profile
from ..groups.typing.prior import BUILT_FROM
from ..groups.typing.prior_building import TooFewPeople
from . import learning, replaying, scoring
from .corpus import DataSet, Person
from .intervals import intervals
from .panels import OTHER_STUDY, Case, Panel, Panels
from .replaying import ATTACK_KEYS
from .tallies import Figures, Tally, alarm_figures, pooled, score_figures, speed_figures

# No prior is built from this set, and its sittings are weeks apart on one keyboard.
TAKEOVER_SET = "typing-buffalo"


def _takeover_figures(tallies: Sequence[Tally]) -> Figures:
    figures = alarm_figures(tallies, per=100_000)
    return figures and speed_figures(pooled(tallies).lasted, ATTACK_KEYS) | figures


def _poisoning_figures(tallies: Sequence[Tally]) -> Figures:
    lasted = pooled(tallies).lasted
    if not lasted:
        return {}
    escaped = sum(keys > ATTACK_KEYS for keys in lasted) / len(lasted)
    return speed_figures(lasted, ATTACK_KEYS) | {"attacks": len(lasted), "never_caught": escaped}


@dataclass(frozen=True)
class Protocol:
    group: str
    run: Callable[[Case], Tally]
    summarise: Callable[[Sequence[Tally]], Figures]
    # What false alarms are counted in.
    unit: str | None = None
    # What the `before` figures are, if there are any.
    before: str | None = None
    is_chimeric: bool = False
    panels: Callable[[Panels, DataSet], list[Panel]] = Panels.of


_takeover = partial(Protocol, "typing", summarise=_takeover_figures, unit="100,000 keys")


def _pointer_scores(case: Case) -> Tally:
    labelled = any(person.impostor for person in case.panel.people)
    return scoring.labelled_traces(case) if labelled else scoring.pointer_slices(case)


def _alone(group: str, run: Callable[[Case], Tally], per: float, unit: str) -> Protocol:
    return Protocol(group, run, partial(alarm_figures, per=per), unit)


PROTOCOLS = {
    "typing": Protocol("typing", scoring.typing_windows, score_figures),
    "blurred": Protocol("typing", scoring.blurred_tick, score_figures),
    "other-study": Protocol(
        "typing", scoring.other_study, score_figures, panels=Panels.from_another_study
    ),
    "gaps-only": Protocol("typing", scoring.gaps_only, score_figures),
    "takeover": _takeover(replaying.takeover),
    "young": _takeover(replaying.young),
    "banked": _takeover(replaying.banked),
    "gaps-takeover": _takeover(replaying.gaps_takeover),
    "desk": _takeover(replaying.desk, is_chimeric=True),
    "travel": _takeover(replaying.travel, is_chimeric=True),
    "theft": _takeover(replaying.theft, is_chimeric=True, before="typing alone"),
    "poisoning": Protocol("typing", learning.poisoning, _poisoning_figures, before="first time"),
    "drift": Protocol("typing", learning.drift, score_figures, before="learning off"),
    "keyboard-change": _takeover(learning.keyboard_change),
    "commands": Protocol("apps", scoring.labelled_traces, score_figures),
    "apps-alone": _alone("apps", replaying.apps_alone, 2000, "2,000 commands"),
    "pointer": Protocol("pointer", _pointer_scores, score_figures),
    "pointer-alone": _alone("pointer", replaying.pointer_alone, 40 * 3600, "40 hours"),
    "mobility": Protocol("mobility", scoring.mobility_hours, score_figures),
    "mobility-alone": _alone("mobility", replaying.mobility_alone, 7 * 86_400, "week"),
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


def plan(
    sets: Sequence[DataSet], names: Collection[str], only: Collection[str]
) -> list[tuple[str, DataSet]]:
    """Pair the named protocols with the sets that suit them, among `only` if it names any."""
    chosen = [data for data in sets if not only or data.name in only]
    has_main = any(data.name == TAKEOVER_SET for data in chosen)

    def suits(name: str, data: DataSet) -> bool:
        if name in ("commands", "apps-alone", "pointer-alone") and not data.is_labelled:
            return False
        if name == "keyboard-change":
            return data.names_devices
        if name == "other-study" and data.name == OTHER_STUDY:
            return False
        if name.startswith("gaps") and data.name == BUILT_FROM[0]:
            return False  # These people are in the prior for gaps, which is not refitted.
        is_takeover = data.group == "typing" and name != "typing"
        return not (is_takeover and has_main and not only) or data.name == TAKEOVER_SET

    return [
        (name, data)
        for name, protocol in PROTOCOLS.items()
        for data in chosen
        if name in names and data.group == protocol.group and suits(name, data)
    ]


def evaluate(
    panels: Panels, runs: Sequence[tuple[str, DataSet]], profile: Profile
) -> Iterator[Result]:
    def people_of(group: str) -> tuple[Person, ...]:
        return next((data.people for data in panels.sets if data.group == group), ())

    commands, places = people_of("apps"), people_of("mobility")
    for name, data in runs:
        protocol = PROTOCOLS[name]
        if protocol.is_chimeric and min(len(commands), len(places)) < 2:
            yield Result(name, data.name, skipped="it needs sets of commands and of places too")
            continue
        try:
            cases = [
                Case(panel, index, profile, commands, places)
                for panel in protocol.panels(panels, data)
                for index in range(len(panel.people))
            ]
        except TooFewPeople:
            yield Result(name, data.name, skipped="too few other people to refit the prior from")
            continue
        yield Result(name, data.name, list(panels.map(protocol.run, cases)))
