"""Refit what each model is known to know: `python -m substitution_guard.evaluation.calibrate`.

Owners and strangers are each judged on short runs of samples, under priors that hold none of them.
A row is then the slope, offset and weight under which the evidence, as it adds up along a run, is
the truest log ratio of owner to stranger. The held-out third of each set plays no part.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize, minimize_scalar

from ..classifiers.arrays import Floats
from ..classifiers.calibration import logistic
from ..engine.models import Sampled
from ..events import App, Command, Event, Key, Location, Motion, Move, Tap, Touch, as_taps
from ..groups.calibration import FILE, Reading, Row
from ..groups.pointer import model as pointer
from ..groups.typing import watch as typing
from ..profile.files import load_profile
from .build_priors import folder_type
from .corpus import find_sets
from .cuts import Change, Events, first_keys, on_another_mouse, starting_at
from .folds import Case, FoldMaker
from .states import TASKS

# For each owner: of their own, and of strangers'.
MOST_RUNS = 40
ALL = 10**9

Run = list[Reading]


@dataclass(frozen=True)
class Trial:
    source: str
    # The first kind of event that its model takes.
    kind: type[Event]
    data: str
    # For each row: how many samples have been learnt, and how many make a run. Evidence is truest
    # over runs of that length. A longer run makes it softer, as a young model's should be.
    runs: Mapping[int, int]
    # What is done to the traces that are judged, and to those that are learnt.
    change: Change = list
    enrolled: Change = list


def _then_figures(events: Events) -> list[Event]:
    return [*events, *starting_at(TASKS["figures"](first_keys(events, 300)), events[-1].t + 60)]


TRIALS = (
    Trial(typing.WRITING, Key, "typing-buffalo", {24: 3, 60: 3, 150: 2, ALL: 2}),
    Trial(typing.BORROWED, Key, "typing-new-keyboard", {ALL: 6}),
    Trial(typing.FIGURES, Key, "desk-kmt", {ALL: 4}),
    # That set is of one sitting. So a mature model's row is from other days, with generated gaps.
    Trial(typing.FIGURES, Key, "typing-buffalo", {ALL: 4}, TASKS["figures"], _then_figures),
    Trial(typing.HOLDS, Key, "typing-buffalo", {24: 12, ALL: 12}, TASKS["figures"]),
    Trial("taps", Tap, "typing-buffalo", {ALL: 52}, as_taps, as_taps),
    Trial("pointer", Move, "pointer-balabit", {30: 40, 120: 25, 500: 25, ALL: 20}),
    # Only the sensitivity changes here, and not the buttons, so the runs are long.
    Trial(pointer.BORROWED, Move, "pointer-balabit", {ALL: 100}, *[on_another_mouse] * 2),
    Trial("touch", Touch, "touch-serwadda", {32: 30, 100: 20, ALL: 12}),
    Trial("gait", Motion, "gait-bbmas", {ALL: 24}),
    Trial("focus", App, "apps-desktop", {500: 48, ALL: 24}),
    Trial("commands", Command, "commands-schonlau", {1200: 24, ALL: 12}),
    Trial("mobility", Location, "mobility-studentlife", {ALL: 24}),
)
SOURCES = list(dict.fromkeys(trial.source for trial in TRIALS))


def runs_of(trial: Trial, learnt: int, case: Case) -> tuple[list[Run], list[Run]]:
    """Return what one owner's model reads in runs of their own samples, and of strangers'."""
    owner = case.owner_of_samples(learnt, trial.enrolled)
    name, place, model = next(
        (name, place, model)
        for name, group in owner.groups.items()
        for place, model in enumerate(group.models)
        if trial.kind in model.kinds
    )

    def read(traces: Sequence[Sampled]) -> Iterator[Run]:
        each = [trace.samples[name][place] for trace in traces]
        size = trial.runs[learnt]
        runs = [own[at : at + size] for own in each for at in range(0, len(own), size)]
        for samples in runs[:: max(1, len(runs) // MOST_RUNS)]:
            said = (one for one in map(model.watch().judge, samples) if not isinstance(one, str))
            if run := [
                one.reading for one in said if one.evidence and one.reading.source == trial.source
            ]:
                yield run

    strangers = case.person.impostor or [other.free_text[0] for other in case.others]
    own, theirs = (
        case.sampled(paths, change=trial.change) for paths in (case.person.later, strangers)
    )
    return [*read(own)], [*read(theirs)]


def fit(own: Sequence[Run], theirs: Sequence[Run]) -> Row:
    """Owners and strangers count alike, however many readings there are of each."""
    sides = ((1, *_tables(own)), (-1, *_tables(theirs)))

    def members_loss(line: Floats) -> float:
        return sum(
            np.average(np.logaddexp(0, -sign * (line[0] * ratios + line[1])), weights=shares)
            for sign, ratios, shares, _ in sides
        )

    slope, offset = minimize(members_loss, (1, 0)).x

    def runs_loss(weight: float) -> float:
        total = 0.0
        for sign, ratios, shares, amounts in sides:
            u = (logistic(slope * ratios + offset) * shares).sum(axis=2)
            evidence = (weight * amounts * (2 * u - 1)).cumsum(axis=1)
            total += np.logaddexp(0, -sign * evidence)[amounts > 0].mean()
        return total

    weight = minimize_scalar(runs_loss, bounds=(0, 10)).x
    learnt = np.median([run[0].learnt for run in own])
    return Row._make(float(f"{x:.3g}") for x in (learnt, slope, offset, weight))


def _tables(runs: Sequence[Run]) -> tuple[Floats, Floats, Floats]:
    """Return, by run and reading, each member's log ratio and its share, and the amount."""
    shape = len(runs), max(map(len, runs)), max(len(r.log_ratios) for run in runs for r in run)
    ratios, shares, amounts = np.zeros(shape), np.zeros(shape), np.zeros(shape[:2])
    for n, run in enumerate(runs):
        for m, reading in enumerate(run):
            weights = np.array([reading.weight_of(member) for member in reading.log_ratios])
            ratios[n, m, : len(weights)] = [*reading.log_ratios.values()]
            shares[n, m, : len(weights)], amounts[n, m] = weights / weights.sum(), reading.amount
    return ratios, shares, amounts


def rows_for(trial: Trial, folds: FoldMaker) -> Iterator[Row]:
    profile = load_profile()
    chosen = (fold for data in folds.sets if data.name == trial.data for fold in folds.of(data))
    cases = [Case(fold, index, profile) for fold in chosen for index in range(len(fold.people))]
    if not cases:
        raise click.UsageError(f"{trial.source} needs {trial.data}")
    for learnt in trial.runs:
        own, theirs = zip(*folds.map(partial(runs_of, trial, learnt), cases), strict=True)
        yield fit([*chain(*own)], [*chain(*theirs)])


@click.command(help=__doc__)
@click.argument("corpus", type=folder_type)
@click.argument("sources", nargs=-1, type=click.Choice(SOURCES))
@click.option("--output", type=Path, default=FILE, help="Write here, not over the shipped file.")
def main(corpus: Path, sources: tuple[str, ...], output: Path) -> None:
    table = json.loads(FILE.read_text())
    with ProcessPoolExecutor() as workers:
        folds = FoldMaker(find_sets(corpus), workers.map, people="tuning")
        for source in sources or SOURCES:
            trials = [trial for trial in TRIALS if trial.source == source]
            table[source] = [row._asdict() for trial in trials for row in rows_for(trial, folds)]
            click.echo(f"{source}: {table[source]}")
    output.write_text(json.dumps(table, indent=1) + "\n")


if __name__ == "__main__":
    main()
