"""`guardctl evaluate`."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread
from typing import Any

import click

from ...errors import BadInput, GuardError, suggest
from ...evaluation import protocols
from ...evaluation.corpus import find_sets
from ...evaluation.folds import FoldMaker
from ...platforms.host.blas import one_blas_thread
from ...storage.paths import Home
from ..options import profile_option
from ..own_profile import chosen_profile
from ..views.output import echo_json, json_option
from ..views.results import drawing, folder_type, prepare_figures, print_table, progress_bar
from ..views.wording import printable

Report = Mapping[str, Any]

_ALARMS = {"false_alarm_rate", "never_caught"}


@click.command(epilog="Example: guardctl evaluate corpus --protocol takeover --figures out")
@click.argument("folder", metavar="DIR", type=folder_type)
@click.option("--protocol", "names", multiple=True, metavar="NAME", help="Only this; repeat it.")
@click.option("--set", "only", multiple=True, metavar="NAME", help="Only this set; repeat it.")
@click.option(
    "--people",
    type=click.Choice(["tuning", "held-out", "all"]),
    default="all",
    help="Score only these: every third person is held out from choosing settings.",
)
@click.option("--figures", type=folder_type, help="Draw the curves here.")
@click.option("--jobs", type=click.IntRange(1), help="Processes to use. Default: one a core.")
@click.option("--shipped-prior", is_flag=True, help="Never refit: nobody here is in the prior.")
@profile_option
@json_option
@click.pass_obj
def evaluate(
    home: Home,
    folder: Path,
    names: tuple[str, ...],
    only: tuple[str, ...],
    people: str,
    figures: Path | None,
    jobs: int | None,
    shipped_prior: bool,
    profile_name: str | None,
    as_json: bool,
) -> None:
    """Measure accuracy on a corpus of people's traces.

    DIR holds SET/PERSON/enroll/, owner/ and perhaps impostor/. Your own model is not used.
    """

    profile = chosen_profile(home, profile_name)
    sets = find_sets(folder)
    names = tuple(one for name in names for one in protocols.expand(name))
    _check("protocol", names, list(protocols.PROTOCOLS))
    _check("set", only, [data.name for data in sets])
    runs = protocols.plan(sets, names or protocols.PROTOCOLS, only)
    if not runs:
        raise BadInput(f"{folder}: no set here suits the protocols asked for")
    prepare_figures(figures)

    results: list[protocols.Result] = []
    jobs = jobs or len(os.sched_getaffinity(0))
    # Spawned, because the progress bar's thread makes forking unsafe.
    workers = ProcessPoolExecutor(jobs, get_context("spawn"), initializer=_end_with_parent)
    with one_blas_thread(), workers, progress_bar() as progress:
        bar = progress.add_task("")

        def on_all_cores(work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
            name, data = runs[len(results)]
            title = f"{len(results) + 1}/{len(runs)} {name}: {printable(data.name)}"
            progress.reset(bar, total=len(items), description=title)
            for outcome in workers.map(work, items):
                progress.advance(bar)
                yield outcome

        folds = FoldMaker(sets, on_all_cores, refits=not shipped_prior, people=people)
        for result in protocols.evaluate(folds, runs, profile):
            results.append(result)
            if not progress.console.is_terminal:
                click.echo(f"{len(results)}/{len(runs)} {result.protocol}", err=True)

    reports = [result.as_json() for result in results]
    if as_json:
        echo_json({"results": reports})
    else:
        _print_reports(reports)
    if all("skipped" in report for report in reports):
        raise GuardError("nothing could be measured")
    if figures is not None:
        from ...evaluation.figures import FIGURES

        for name, draw in FIGURES.items():
            with drawing(figures / name) as path:
                draw(results, path)


def _check(kind: str, given: Sequence[str], known: Sequence[str]) -> None:

    for name in given:
        if name not in known:
            raise BadInput(f"no {kind} is called {name}; {suggest(name, known)}")


def _end_with_parent() -> None:
    """A worker would otherwise wait for ever once the command is killed, holding its traces."""

    def watch() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _print_reports(reports: Sequence[Report]) -> None:
    rows: list[tuple[str, Report]] = []
    for report in reports:
        data = printable(report["set"]).partition("-")[2] or printable(report["set"])
        name = f"{report['protocol']}{'*' if report.get('chimeric') else ''} ({data})"
        rows.append((name, report))
        if "before" in report:
            rows.append((f"  {report['before']['what']}", report["before"]))
        if "episode_rate" in report:
            rows.append(("  episodes", {"false_alarm_rate": report["episode_rate"]}))

    if scored := [_score_row(name, row) for name, row in rows if "auc" in row]:
        header = ["protocol", "EER", "95%", "median", "worst", "AUC", "pooled", "hits"]
        caption = (
            "EER and AUC are means over people; EER's interval and the median and worst person's "
            "follow. With one threshold for all: pooled AUC, and hits at 5% false alarms."
        )
        print_table("Scores", header, scored, caption)
    if replayed := [_alarm_row(name, row) for name, row in rows if row.keys() & _ALARMS]:
        header = ["protocol", "false", "worst", "keys", "mean", "by 200", "missed", "worst"]
        units = {r["false_alarms_per"]: r["protocol"] for r in reports[::-1] if "false_alarms" in r}
        caption = (
            "False alarms; median and mean keys to the alarm; impostors caught by 200 keys, and "
            "never. Worst is the worst-served owner. * Chimeric people. False alarms are per "
            + "; ".join(f"{unit} ({name})" for unit, name in reversed(units.items()))
        )
        print_table("Alarms", header, replayed, caption)
    for name, row in rows:
        if "skipped" in row:
            click.echo(f"Skipped {name}: {row['skipped']}")


def _score_row(name: str, row: Report) -> list[str]:
    spread = row["spread"]["equal_error"]
    mean, *errors = (f"{e:.1%}" for e in (row["equal_error"], spread["median"], spread["most"]))
    interval = "-".join(
        f"{100 * end:.1f}" for end in row.get("intervals", {}).get("equal_error", ())
    )
    areas = (f"{row[key]:.3f}" for key in ("auc", "pooled_auc"))
    return [name, mean, interval, *errors, *areas, f"{row['hits_at_5_percent']:.0%}"]


def _alarm_row(name: str, row: Report) -> list[str]:
    spread = row.get("spread", {})
    cells = [
        (row.get("false_alarm_rate"), ".2f"),
        (spread.get("false_alarm_rate", {}).get("most"), ".1f"),
        (row.get("median_keys"), ".0f"),
        (row.get("mean_keys"), ".0f"),
        (row.get("caught_by_200"), ".0%"),
        (row.get("never_caught"), ".1%"),
        (1 - spread["caught"]["least"] if "caught" in spread else None, ".0%"),
    ]
    return [name, *("" if value is None else format(value, style) for value, style in cells)]
