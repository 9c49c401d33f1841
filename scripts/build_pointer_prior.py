"""Build the pointer's population prior from the `pointer-*` sets of a corpus."""

from pathlib import Path

import click
import numpy as np
from rich.console import Console
from rich.progress import track

from substitution_guard.classifiers.arrays import Floats
from substitution_guard.errors import BadInput
from substitution_guard.groups.pointer.prior import (
    BUILT_FROM,
    SHIPPED,
    build_prior,
    dump_prior,
    stroke_table,
)
from substitution_guard.storage.traces.reader import read_trace


def read_people(folder: Path) -> list[Floats]:
    people = sorted(enroll.parent for enroll in folder.glob("*/enroll"))
    return [
        stroke_table(map(read_trace, sorted([*person.glob("enroll/*"), *person.glob("owner/*")])))
        for person in track(people, folder.name, console=Console(stderr=True))
    ]


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=SHIPPED)
def main(corpus: Path, output: Path) -> None:
    try:
        prior = build_prior([read_people(corpus / name) for name in BUILT_FROM])
    except BadInput as error:
        raise click.UsageError(str(error)) from None
    if not prior:
        raise click.UsageError(f"too few people under {corpus}/pointer-*/")
    arrays = {name: array.astype(np.float32) for name, array in dump_prior(prior).items()}
    with output.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    click.echo(f"{output}: {', '.join(prior)}; {output.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
