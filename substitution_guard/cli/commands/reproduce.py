"""`guardctl reproduce`: the experiments of the two papers that the guard rests on."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ...classifiers.members import MEMBERS
from ...errors import BadInput
from ...evaluation.papers.modified_mp import EXPERIMENTS, REPORTED_RATES, simulate
from ...evaluation.papers.tables import NoHeader, find_tables, read_table
from ...evaluation.papers.tupso import (
    FOLDS,
    Settings,
    Task,
    average_folds,
    make_task,
    run_folds,
    summarise,
)
from ...fusion.performance import Metric
from ..views.output import json_option
from ..views.results import (
    NO_MATPLOTLIB,
    drawing,
    folder_type,
    prepare_figures,
    print_table,
    progress_bar,
)

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds every random draw."
)


@click.group(epilog="Example: guardctl reproduce modified-mp")
def reproduce() -> None:
    """Run the two papers' experiments on the guard's own library."""


@reproduce.command("modified-mp", epilog="Example: guardctl reproduce modified-mp --json")
@click.option(
    "--figures",
    type=folder_type,
    help="Where to draw the figures.  [default: the current folder; nowhere with --json]",
)
@click.option(
    "--draws",
    type=click.IntRange(100, 10_000_000),
    default=1_000_000,
    show_default=True,
    help="Samples of the user, and of impostors.",
)
@seed_option
@json_option
def modified_mp(figures: Path | None, draws: int, seed: int, as_json: bool) -> None:
    """Compare MP with modified MP (Mazhelis and Puuronen, 2004).

    Simulates the classifiers of the paper's two tables, and draws its two figures.
    """
    if figures is None and not as_json:
        if find_spec("matplotlib"):
            figures = Path()
        else:
            click.echo(f"No figures: {NO_MATPLOTLIB}", err=True)
    prepare_figures(figures)
    with progress_bar() as progress:
        results = {
            name: simulate(EXPERIMENTS[name], draws, seed)
            for name in progress.track(list(EXPERIMENTS), description="simulating")
        }

    if as_json:
        report = {
            name: {rule: roc.as_json() for rule, roc in rocs.items()}
            for name, rocs in results.items()
        }
        click.echo(json.dumps(report))
    else:
        for name, rocs in results.items():
            print_table(
                f"{EXPERIMENTS[name].title} ({name})",
                ["rule", *(f"at {rate:.0%}" for rate in REPORTED_RATES), "AUC"],
                (
                    [rule, *(f"{value:.4f}" for value in (*roc.reported, roc.auc))]
                    for rule, roc in rocs.items()
                ),
                "Impostors detected, by the share of the user's samples rejected.",
            )
    if figures is not None:
        from ...evaluation.papers.figures import draw_rocs

        for name, rocs in results.items():
            with drawing(figures / f"modified-mp-{name}.png") as path:
                draw_rocs(EXPERIMENTS[name], rocs, path)


@reproduce.command(epilog="Example: guardctl reproduce tupso tables/")
@click.argument("folder", metavar="DIR", type=folder_type)
@click.option(
    "--member",
    "members",
    multiple=True,
    metavar="NAME",
    help="A member of the ensembles, such as pga; repeat it.  [default: all seven]",
)
@click.option(
    "--metric",
    type=click.Choice(["oca", "ocf"]),
    default="ocf",
    show_default=True,
    help="How ESBE and TUPSO rate the members.",
)
@click.option(
    "--meta", metavar="NAME", default="adifa_hm", show_default=True, help="TUPSO's meta-classifier."
)
@click.option(
    "--max-rows",
    type=click.IntRange(8),
    default=1000,
    show_default=True,
    help="A larger class is cut to this many random rows.",
)
@click.option("--figures", type=folder_type, help="Draw the paper's figure in this folder.")
@seed_option
@json_option
def tupso(
    folder: Path,
    members: Sequence[str],
    metric: Metric,
    meta: str,
    max_rows: int,
    figures: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Compare one-class ensembles (Menahem and others, 2013).

    DIR holds ARFF or CSV tables, plain or gzipped, with the class in the last column. On each,
    the methods learn the largest class and are tested against the second largest. A CSV file
    needs a header line, and is passed over with a warning if it has none.
    """
    for name in (*members, meta):
        if name not in MEMBERS:
            raise BadInput(f"unknown classifier {name!r}; choose from {', '.join(MEMBERS)}")
    settings = Settings(tuple(dict.fromkeys(members or MEMBERS)), metric, meta, max_rows, seed)
    prepare_figures(figures)
    # Read everything first, so that a bad table does not waste a run.
    tasks, skipped = _read_tasks(folder, settings)

    aucs = {}
    with progress_bar() as progress:
        bar = progress.add_task("", total=len(tasks) * FOLDS)
        for name, task in tasks.items():
            progress.update(bar, description=name)
            folds = []
            for fold in run_folds(task, settings):
                folds.append(fold)
                progress.advance(bar)
            aucs[name] = average_folds(folds, settings.members)
            if not progress.console.is_terminal:
                click.echo(f"{len(aucs)}/{len(tasks)} {name}", err=True)

    report = summarise(aucs)
    if as_json:
        tables = {name: task.as_json() for name, task in tasks.items()}
        click.echo(json.dumps(report | {"tables": tables, "skipped": skipped}))
    else:
        _print_comparison(report)
    if figures is not None:
        from ...evaluation.papers.figures import draw_against_best

        with drawing(figures / "tupso.png") as path:
            draw_against_best(aucs, path)


def _read_tasks(folder: Path, settings: Settings) -> tuple[dict[str, Task], list[str]]:
    """Return the folder's tasks, and the names of the files that have no header."""
    tasks, skipped = {}, []
    for name, path in find_tables(folder).items():
        try:
            table = read_table(path)
        except NoHeader as error:
            click.echo(f"Skipped {error}", err=True)
            skipped.append(path.name)
            continue
        try:
            tasks[name] = make_task(table, settings)
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None
    if not tasks:
        raise BadInput(f"{folder}: no table has a header line")
    return tasks, skipped


def _print_comparison(report: Mapping[str, Any]) -> None:
    ranked = sorted(report["mean_rank"], key=report["mean_rank"].get)
    methods = [*ranked, *(name for name in report["mean_auc"] if name not in ranked)]
    # As many columns at a time as fit an 80-column terminal beside a table's name.
    for line in textwrap.wrap("   ".join(name.ljust(5) for name in methods), width=56):
        shown = line.split()
        print_table(
            "AUC",
            ["table", *shown],
            (
                [name, *(f"{aucs[method]:.3f}" for method in shown)]
                for name, aucs in report["auc"].items()
            ),
        )

    styles = {"mean_auc": ".3f", "mean_rank": ".2f"}
    styles |= {"p_against_best_member": ".2g", "p_against_tupso": ".2g"}

    def cell(section: str, method: str) -> str:
        return format(report[section][method], styles[section]) if method in report[section] else ""

    friedman = report["friedman"]
    print_table(
        "Over all tables",
        ["method", "mean AUC", "mean rank", "p, best member", "p, tupso"],
        ([method, *(cell(section, method) for section in styles)] for method in methods),
        f"Friedman's test: chi-squared {friedman['statistic']:.1f}, p {friedman['p']:.2g}. "
        "Against the best member: Holm's test on the ranks. Against tupso: Wilcoxon's test.",
    )
