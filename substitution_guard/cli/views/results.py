"""Tables, progress bars and figures, for the commands that run experiments."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import Progress, TextColumn
from rich.table import Column, Table

from ...errors import BadInput, GuardError

NO_MATPLOTLIB = "drawing needs matplotlib: pip install 'substitution-guard[plot]'"

folder_type = click.Path(file_okay=False, path_type=Path)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], caption: str | None = None
) -> None:
    columns = [Column(name, justify="right", no_wrap=True) for name in header[1:]]
    names = Column(header[0], overflow="fold")
    table = Table(names, *columns, title=title, caption=caption, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False).print(table)


def progress_bar() -> "Progress":
    console = Console(stderr=True)
    _, *columns = Progress.get_default_columns()
    name = TextColumn("{task.description}", markup=False)
    return Progress(
        *columns, name, console=console, transient=True, disable=not console.is_terminal
    )


def prepare_figures(folder: Path | None) -> None:
    """Fail now, rather than after the experiment."""
    if folder is None:
        return
    if not find_spec("matplotlib"):
        raise GuardError(NO_MATPLOTLIB)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: {error.strerror}") from None


@contextmanager
def drawing(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise GuardError(f"{path}: {error.strerror}") from None
    click.echo(f"Drew {path}", err=True)
