"""Measure each choice of members, combiner or fuser that a profile can make, as Markdown rows."""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click

from substitution_guard.classifiers.members import BUILT_IN, MEMBERS
from substitution_guard.evaluation.corpus import find_sets
from substitution_guard.evaluation.folds import FoldMaker
from substitution_guard.evaluation.protocols import TAKEOVER_SET, evaluate, plan
from substitution_guard.fusion.rules import RULES
from substitution_guard.profile.files import load_profile, profile_from_dump
from substitution_guard.profile.models import Profile

USABLE_RULES = [rule for rule in RULES if rule != "exclusive_vote"]
# The set, the protocol that scores, and the slower one that replays.
SUBJECTS = {
    "typing": (TAKEOVER_SET, "typing", "takeover"),
    "pointer": ("pointer-balabit", "pointer", "pointer-alone"),
    "fuser": (TAKEOVER_SET, "travel", "travel"),
}


def choices(subject: str) -> Iterator[tuple[str, Profile]]:
    settings = load_profile().model_dump()
    if subject == "fuser":
        for rule in USABLE_RULES:
            yield rule, profile_from_dump(settings | {"fuser": rule})
        return
    for label, members, combiner in (
        *((f"built in, {rule}", [BUILT_IN], rule) for rule in USABLE_RULES),
        *((f"{member} alone", [member], "average") for member in MEMBERS),
        *((f"all seven, {way}", list(MEMBERS), way) for way in (*USABLE_RULES, "esbe", "tupso")),
    ):
        settings["groups"][subject] |= {"members": members, "combiner": combiner}
        yield label, profile_from_dump(settings)


def cells(report: dict[str, Any]) -> list[str]:
    if "auc" in report:
        return [f"{report['equal_error']:.1%}"]
    median = [f"{report['median_keys'] or float('inf'):.0f}"] if "median_keys" in report else []
    return [f"{report['false_alarm_rate']:.1f}", *median, f"{report['caught']:.1%}"]


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("subject", type=click.Choice(list(SUBJECTS)))
@click.option("--live", is_flag=True, help="Count alarms, rather than equal error.")
@click.option("--matching", default="", help="Only choices that match this regular expression.")
@click.option("--people", type=click.IntRange(2), help="Only the first so many people of the set.")
def main(corpus: Path, subject: str, live: bool, matching: str, people: int | None) -> None:
    data_set, scored, replayed = SUBJECTS[subject]
    sets = [
        replace(data, people=data.people[:people]) if data.name == data_set else data
        for data in find_sets(corpus)
    ]
    runs = plan(sets, [replayed if live else scored], [data_set])
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        folds = FoldMaker(sets, workers.map)
        for label, profile in choices(subject):
            if re.search(matching, label):
                results = evaluate(folds, runs, profile)
                row = [cell for result in results for cell in cells(result.as_json())]
                click.echo(f"| {' | '.join([label, *row])} |")


if __name__ == "__main__":
    main()
