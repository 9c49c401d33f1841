"""`guardctl manual`."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterator
from functools import partial

import click

from ...errors import BadInput
from ...shipped import shipped
from ..views.wording import printable

# Where a heading is looked for first.
FIRST = "guide"
WIDEST = 100


@click.command(epilog="Example: guardctl manual phone")
@click.argument("topic", nargs=-1, metavar="[TOPIC]...")
def manual(topic: tuple[str, ...]) -> None:
    """Show the guide, or another part of the manual.

    TOPIC is some words of a heading, or a page: guide, security, results, how-it-works, library,
    papers, commands, settings, json, traces, platforms or storage.
    """
    text = find(" ".join(topic) or FIRST)
    if sys.stdout.isatty():
        click.echo_via_pager(fitted(text, min(shutil.get_terminal_size().columns, WIDEST)))
    else:
        click.echo(text)


def find(topic: str) -> str:
    paths = sorted(shipped("docs").rglob("*.md"), key=lambda path: (path.stem != FIRST, path))
    pages = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    wanted = slug(topic.removesuffix(".md"))
    if wanted in pages:
        return pages[wanted]
    for page in pages.values():
        found: list[str] = []
        for heading, section in sections(page):
            if f"-{wanted}" in f"-{slug(heading)}" and not (found and section in found[-1]):
                found.append(section)
        if found:
            return "\n\n".join(found)
    raise BadInput(
        f'no page or heading has "{printable(topic)}". The pages are: {", ".join(pages)}'
    )


def fitted(text: str, width: int) -> str:
    """Return Markdown as a terminal can show it: filled, with links and tables as plain words."""
    code_or_prose = re.split(r"^```\w*\n(.*?)^```$", text, flags=re.MULTILINE | re.DOTALL)
    blocks = []
    for index, part in enumerate(code_or_prose):
        if index % 2:
            blocks.append(textwrap.indent(part.rstrip(), "    "))
            continue
        plain = re.sub(r"<!--.*|!\[.*|\[([^]]+)\]\([^) ]+\)", r"\1", part)
        blocks += [_filled(block.strip(), width) for block in plain.split("\n\n") if block.strip()]
    return "\n\n".join(blocks)


def _filled(block: str, width: int) -> str:
    fill = partial(textwrap.fill, width=width, break_long_words=False, break_on_hyphens=False)
    if not block.startswith("|"):
        items = (" ".join(item.split()) for item in re.split(r"\n(?=- |\d\. )", block))
        return "\n".join(fill(one, subsequent_indent="  " * one.startswith("- ")) for one in items)
    # A row would not fit, so each of its cells gets a line.
    heading, _, *rows = (re.split(r" ?(?<!\\)\| ?", row)[1:-1] for row in block.splitlines())
    return "\n".join(
        fill(
            f"{name}: {cell}" if name else cell,
            initial_indent="  " if column else "- ",
            subsequent_indent="    ",
        )
        for row in rows
        for column, (name, cell) in enumerate(zip(heading, row, strict=False))
        if cell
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
