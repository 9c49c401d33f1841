"""Rebuild a group's shipped priors: `python -m substitution_guard.evaluation.build_priors`."""

from pathlib import Path

import click

from ..errors import BadInput
from ..groups.catalogue import GROUPS
from ..groups.recipe import TooFewPeople
from .corpus import events_of, find_sets

folder_type = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("corpus", type=folder_type)
@click.argument("group", type=click.Choice([name for name in GROUPS if GROUPS[name].recipes]))
@click.option("--output", type=folder_type, help="Write here, not over the shipped files.")
def main(corpus: Path, group: str, output: Path | None) -> None:
    for recipe in GROUPS[group].load(GROUPS[group].recipes):
        path = output / recipe.shipped.name if output else recipe.shipped
        try:
            studies = [
                data.people for name in recipe.built_from for data in find_sets(corpus / name)
            ]
            recipe.ship([[[*map(events_of, p.traces)] for p in each] for each in studies], path)
        except (BadInput, TooFewPeople) as error:
            raise click.UsageError(str(error) or "too few people") from None
        click.echo(f"{path}: {sum(map(len, studies))} people, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
