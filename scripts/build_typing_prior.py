"""Rebuild the shipped typing priors: `python scripts/build_typing_prior.py CORPUS`."""

from pathlib import Path

import click
import numpy as np

from substitution_guard.classifiers.plda import Population
from substitution_guard.groups.typing import prior as typing
from substitution_guard.groups.typing import tap_prior as taps
from substitution_guard.groups.typing.prior_building import (
    Person,
    build_prior,
    commonest_pairs,
    sittings_of,
)
from substitution_guard.storage.traces.reader import read_trace


def read_person(folder: Path) -> Person:
    return map(read_trace, sorted(folder.glob("*/*.jsonl*")))


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpus: Path) -> None:
    studies = [sorted((corpus / name).iterdir()) for name in typing.BUILT_FROM]
    vocabulary = commonest_pairs(read_person(folder) for study in studies for folder in study)
    sittings = [[sittings_of(vocabulary, read_person(f)) for f in study] for study in studies]
    build_prior(vocabulary, sittings).save(typing.SHIPPED)
    gaps = Population.fit([[taps.gap_table(read_person(folder)) for folder in studies[0]]])
    np.savez_compressed(taps.SHIPPED, allow_pickle=False, **gaps.dump())
    people = sum(map(len, studies))
    click.echo(f"{typing.SHIPPED}: {people} people, {typing.SHIPPED.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
