"""Rebuild a group's shipped priors: `python -m substitution_guard.evaluation.build_priors`."""

from pathlib import Path

import click

from ..errors import BadInput
from .corpus import find_sets, recorded
from .training.catalogue import RECIPES
from .training.recipe import TooFewPeople

folder_type = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("corpus", type=folder_type)
@click.argument("group", type=click.Choice(list(RECIPES)))
@click.option("--output", type=folder_type, help="Write here, not over the shipped files.")
def main(corpus: Path, group: str, output: Path | None) -> None:
    for recipe in RECIPES[group]:
        try:
            studies = [
                [recipe.measure(recorded(person)) for person in data.people]
                for name in recipe.built_from
                for data in find_sets(corpus / name)
            ]
            prior = recipe.build(studies)
        except (BadInput, TooFewPeople) as error:
            raise click.UsageError(str(error) or "too few people") from None
        path = output / prior.FILE.name if output else prior.FILE
        recipe.save(prior, path)
        click.echo(f"{path}: {sum(map(len, studies))} people, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
