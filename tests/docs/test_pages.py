"""What the manual names is there, and what is there it names."""

import ast
import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from scripts.reference import fields
from scripts.reference.pages import FOLDER, contexts, pages
from substitution_guard.cli.commands.manual import find, fitted, manual, sections, slug
from substitution_guard.cli.group import guardctl
from substitution_guard.storage.paths import PACKAGE

from ..support import ROOT, profile_from
from .pages import PAGES, blocks, prose, spans

each_page = pytest.mark.parametrize("page", PAGES)


def test_the_reference_is_current():
    stored = {path.name: path.read_text() for path in FOLDER.iterdir()}
    assert stored == pages(), "run: make reference"


def test_the_reference_has_the_json_of_every_command():
    assert fields.OUTPUTS.keys() == {
        context.command_path.removeprefix("guardctl ")
        for context in contexts()
        if any("--json" in one.opts for one in context.command.params)
    }


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https:)([^) ]+)\)", prose(PAGES[page])):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        is_there = target.exists() and (
            not anchor or anchor in (slug(heading) for heading, _ in sections(target.read_text()))
        )
        broken += [] if is_there else [link]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES if f"]({page})" not in PAGES["README.md"]] == ["README.md"]


def test_each_invariant_has_a_test_that_exists():
    invariants = dict(sections(PAGES["docs/security.md"]))["Invariants"]
    named = re.findall(r"^\| .* \| (?!Test)(.*) \|$", invariants, re.MULTILINE)
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    assert named and [name for name in named if f"\ndef {name.strip('`')}(" not in tests] == []


def test_every_released_name_is_documented():
    lines = Path(__file__).with_name("released.txt").read_text().splitlines()
    released = {name for line in lines if not line.startswith("#") for name in line.split()}
    text = "\n".join(PAGES.values())
    assert {name for name in released if not re.search(rf"(?<!\w){name}(?!\w)", text)} == set()


def calls(text):
    """Yield the words after each `guardctl` in some shell."""
    for call in re.findall(r"(?<![\w/'])guardctl( [^\n|&<>#)]*)|'guardctl( [^']*)'", text):
        line = re.sub(r"[][]", "", "".join(call))
        yield shlex.split(line.partition('"')[0] if '"guardctl' in text else line)


def parse(words, command=guardctl):
    """Raise `click.UsageError` for a command, an option or a choice that is not there."""
    context = click.Context(command)
    given, rest, _ = command.make_parser(context).parse_args(list(words))
    for one in command.params:
        if isinstance(one.type, click.Choice) and isinstance(value := given.get(one.name), str):
            one.type.convert(value, one, context)
    if command is manual and words and isinstance(given["topic"], tuple):
        find(" ".join(given["topic"]))
    if rest and isinstance(command, click.Group):
        _, inner, rest = command.resolve_command(context, rest)
        parse(rest, inner)
    elif rest:
        raise click.UsageError(f"unexpected: {rest}")


@pytest.mark.parametrize("wrong", ["stats", "status --lien", "pin sett", "answer I", "lock now"])
def test_a_wrong_example_would_be_found(wrong):
    with pytest.raises(click.UsageError):
        parse(wrong.split())


@each_page
def test_commands_parse_and_make_targets_exist(page):
    text = PAGES[page]
    examples = [*blocks(text, "sh"), *spans(text), *re.findall("^    (.*)", prose(text), re.M)]
    if page == "docs/reference/commands.md":  # The rest are patterns of usage.
        examples = re.findall("^Example: `(.*)`", text, re.MULTILINE)
    for example in examples:
        for words in calls(example):
            parse(words)
        for target in re.findall(r"^make ([\w-]+)", example, re.MULTILINE):
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()


@each_page
def test_profiles_load(page):
    for example in blocks(PAGES[page], "yaml"):
        assert profile_from(example).policy


def test_messages_point_only_to_pages_that_come_with_the_program():
    texts = [
        node.value
        for path in PACKAGE.rglob("*.py")
        for tree in [ast.parse(path.read_text())]
        for docstrings in [{id(one.value) for one in ast.walk(tree) if type(one) is ast.Expr}]
        for node in ast.walk(tree)
        if type(node) is ast.Constant and type(node.value) is str and id(node) not in docstrings
    ]
    assert [text for text in texts if re.search(r"docs/\w|README", text)] == []
    topics = re.findall(r"guardctl manual ([\w-]+)", " ".join(texts))
    assert topics and all(map(find, topics))


def test_a_terminal_gets_every_word_of_the_guide_within_its_width():
    guide = PAGES["docs/guide.md"]
    shown = fitted(guide, 90)
    assert all(len(line) <= 90 for line in shown.splitlines() if not line.startswith("    "))
    assert "](" not in shown and "|---" not in shown
    words = re.findall(r"\w+", re.sub(r"!\[.*|\]\(.*?\)|```\w+", " ", guide))
    assert set(words) <= set(re.findall(r"\w+", shown))


def test_manual_prints_a_page_or_a_section_and_names_the_pages():
    def shown(*topic):
        return CliRunner().invoke(guardctl, ["manual", *topic]).output

    assert shown().strip() == PAGES["docs/guide.md"].strip()
    phone = shown("Phone")
    assert phone.startswith("## On a phone") and "Failsafe" in phone and "journalctl" not in phone
    assert phone.count("Failsafe") == 1
    assert shown("forgotten", "pin").count("### A forgotten PIN") == 2
    assert 'no page or heading has "zebra"' in shown("zebra")
    assert [page for page in PAGES if "/" in page and Path(page).stem not in manual.help] == []
