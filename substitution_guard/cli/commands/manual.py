"""`guardctl manual`."""

import re
import sys
from collections.abc import Iterator

import click

from ...errors import BadInput
from ...shipped import shipped
from ..views.wording import printable

# Where a heading is looked for first.
FIRST = "guide"


@click.command(epilog="Example: guardctl manual phone")
@click.argument("topic", nargs=-1, metavar="[TOPIC]...")
def manual(topic: tuple[str, ...]) -> None:
    """Show the guide, or another part of the manual.

    TOPIC is some words of a heading, or a page: guide, security, results, how-it-works, library,
    papers, commands, settings, json, traces, platforms or storage.
    """
    text = find(" ".join(topic) or FIRST)
    if sys.stdout.isatty():
        click.echo_via_pager(text)
    else:
        click.echo(text)


def find(topic: str) -> str:
    paths = sorted(shipped("docs").rglob("*.md"), key=lambda path: (path.stem != FIRST, path))
    pages = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    wanted = slug(topic.removesuffix(".md"))
    if wanted in pages:
        return pages[wanted]
    for page in pages.values():
        for heading, section in sections(page):
            if f"-{wanted}" in f"-{slug(heading)}":
                return section
    raise BadInput(
        f'no page or heading has "{printable(topic)}". The pages are: {", ".join(pages)}'
    )


def sections(page: str) -> Iterator[tuple[str, str]]:
    """Yield each heading with all that is under it."""
    # Code is matched too, so that a comment in it is not taken for a heading.
    found = re.finditer(r"^```.*?^```|^(#+) ([^\n]+)", page, re.MULTILINE | re.DOTALL)
    headings = [match for match in found if match[1]]
    for index, heading in enumerate(headings):
        ends = (later.start() for later in headings[index + 1 :] if later[1] <= heading[1])
        yield heading[2], page[heading.start() : next(ends, len(page))].rstrip()


def slug(heading: str) -> str:
    """Return it as a link spells it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
