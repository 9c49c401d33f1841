"""Each page of the reference, as Markdown."""

import dataclasses
import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path

import click

from substitution_guard import events, platforms
from substitution_guard.cli.group import guardctl
from substitution_guard.daemon.control import server
from substitution_guard.durations import spoken
from substitution_guard.evaluation.protocols import PROTOCOLS
from substitution_guard.groups.catalogue import GROUPS
from substitution_guard.platforms.collector import Collector
from substitution_guard.profile import yaml_file
from substitution_guard.profile.files import load_profile
from substitution_guard.profile.schema import settings_table
from substitution_guard.shipped import shipped
from substitution_guard.storage import archives, bundle, history, packing, store
from substitution_guard.storage.traces import limits, reader, records

from . import fields

FOLDER = Path(__file__).parents[2] / "docs/reference"
NOTE = "<!-- Made from the code by `make reference`. Do not edit. -->"
PLATFORM_NOTES = {
    "Keys and pointer": "linux.input",
    "The focus": "linux.desktops",
    "The prompt": "linux.prompting",
    "Locking": "linux.locking",
    "Stopping": "linux.lifecycle",
    "Places, companions and tethers": "linux.surroundings",
    "Installing": "linux.setup",
    "Android's sensors": "android.collectors",
    "Android's prompt and lock": "android.responses",
}

# Paragraphs, tables and the like.
Blocks = Iterator[str]


def pages() -> dict[str, str]:
    made = {
        "commands": _commands(),
        "settings": _settings(),
        "json": _json(),
        "traces": _traces(),
        "platforms": _platforms(),
        "storage": _storage(),
    }
    return {f"{name}.md": "\n\n".join([NOTE, *blocks]) + "\n" for name, blocks in made.items()}


def contexts(context: click.Context | None = None) -> Iterator[click.Context]:
    """Yield one for `guardctl`, and one for each command under it."""
    context = context or click.Context(guardctl, info_name="guardctl")
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from contexts(click.Context(command, context, name))


def _commands() -> Blocks:
    yield "# Commands"
    yield "Results go to stdout, and progress and logs to stderr. Any stream may be closed."
    yield _notes("cli.streams")
    for context in contexts():
        command = context.command
        yield f"## {context.command_path}"
        yield f"`{' '.join([context.command_path, *_arguments(context)])}`"
        for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
            # click's mark for lines that must not be filled.
            yield f"```text{paragraph[1:]}\n```" if paragraph[0] == "\b" else paragraph
        options = [one for one in command.params if isinstance(one, click.Option)]
        if options:
            yield _table(("Option", "Does"), (_option(one, context) for one in options))
        yield re.sub("Example: (.*)", r"Example: `\1`", command.epilog or "")
    yield "## Protocols"
    yield "`guardctl evaluate --protocol` takes these. They are listed by what they replay."
    kinds = events.by_kind(([one.kind], f"`{name}`") for name, one in PROTOCOLS.items())
    named = {kind.__name__.lower(): ", ".join(names) for kind, names in kinds.items()}
    yield _meanings("Kind", named, "Protocols")


def _arguments(context: click.Context) -> Iterator[str]:
    """click's own usage line differs from one of its versions to the next."""
    for one in context.command.params:
        if isinstance(one, click.Argument):
            name = _choices(one) or str(one.name).upper()
            yield one.metavar or (name if one.required else f"[{name}]")
    if isinstance(context.command, click.Group):
        yield "[COMMAND]" if context.command.invoke_without_command else "COMMAND"


def _choices(parameter: click.Parameter) -> str:
    return "|".join(getattr(parameter.type, "choices", ()))


def _option(option: click.Option, context: click.Context) -> tuple[str, str]:
    value = option.metavar or _choices(option) or option.type.name.split()[0].upper()
    names = ", ".join([*option.opts, *option.secondary_opts])
    default = option.get_default(context) if option.show_default is True else option.show_default
    told = f"{option.help} Default: {default}." if option.show_default else str(option.help)
    return f"`{names}`" if option.is_flag else f"`{names} {value}`", told


def _settings() -> Blocks:
    yield "# Settings"
    yield _notes("profile")
    yield settings_table()
    yield "## The shipped profiles"
    paths = sorted(shipped("profiles").glob("*.yaml"))
    heading = (
        "Profile",
        "Asks below",
        "Locks below",
        "A pause counts in full at",
        "Time to answer",
    )
    yield _table(heading, (_thresholds(path.stem) for path in paths))
    for path in paths:
        yield f"### {path.stem}"
        yield f"```yaml\n{path.read_text()}```"
    yield "## Environment"
    yield _meanings("Variable", fields.ENVIRONMENT)


def _thresholds(name: str) -> tuple[str, ...]:
    profile = load_profile(name)
    policy = profile.policy
    if not policy.respond:
        return f"`{name}`", "never", "never", "", ""
    lengths = map(spoken, (policy.absence, profile.response.pin_deadline))
    return f"`{name}`", str(policy.challenge_below), str(policy.lock_below or "never"), *lengths


def _json() -> Blocks:
    yield "# JSON"
    yield (
        "`--json` prints one object, or one a line where the table says so. Times are Unix "
        "seconds, and lengths of time are seconds. Later versions may add fields."
    )
    yield _meanings("Command", fields.OUTPUTS, "Fields")
    for heading, named in (
        ("Status", fields.STATUS),
        ("An alarm", fields.ALARM),
        ("A visit", fields.VISIT),
    ):
        yield f"## {heading}"
        yield _meanings("Field", named)
    yield "## Members"
    yield "These are the built-in classifiers of each group, as `members` names them."
    yield _meanings("Group", fields.MEMBERS, "Members")
    yield "## The journal"
    yield (
        "It has all that weakens or tests the guard. Each entry has an `id`, a time `t` and an "
        "`event`. Entries are logged too, so `journalctl GUARD_EVENT=journal "
        "GUARD_ENTRY=wrong_pin` lists wrong PINs, as `journalctl GUARD_EVENT=alarm` does alarms."
    )
    yield _meanings("Event", fields.JOURNAL, "Other fields")


def _traces() -> Blocks:
    yield "# Traces"
    yield _notes("storage.traces")
    yield '```json\n{"t":1502452800.219,"kind":"key","code":23,"down":true}\n```'
    kinds = (getattr(events, name.title()) for name in records.KINDS)
    yield _table(("Kind", "Fields", "Meaning", "Group"), map(_kind, kinds))
    yield "## Limits"
    yield _most(
        "In a trace",
        {
            "Bytes in a line": reader.LONGEST_LINE,
            "Levels of nesting": reader.DEEPEST,
            "Characters in a name": records.LONGEST_NAME,
            "The `ids` of one scan": records.MOST_IDS,
            "A step of a `move` or `scroll`, either way": records.LONGEST_MOVE,
            "A step of a `touch`, either way": records.LONGEST_TOUCH_STEP,
            "An axis of a `motion`, either way": records.HARDEST_ACCELERATION,
            "Events in a second": limits.MOST_EVENTS_A_SECOND,
            "Blank lines together": limits.MOST_BLANK_LINES,
            **{f"Different {what}": most for what, most in limits.MOST_DISTINCT.items()},
            f"Gzip's ratio, past {reader.FREE_TO_INFLATE >> 20} MB": reader.MOST_INFLATION,
        },
    )
    yield _most(
        "On the socket, at once",
        {
            "Clients that have asked nothing yet": server.MOST_SILENT,
            **{f"`{request}` requests": most for request, most in server.MOST_AT_ONCE.items()},
            "Requests of each other kind": server.MOST_OF_OTHERS,
        },
    )


def _kind(kind: type[events.Event]) -> tuple[str, ...]:
    names = ", ".join(f"`{one.name}`" for one in dataclasses.fields(kind)[1:])
    groups = ", ".join(name for name, spec in GROUPS.items() if kind in spec.kinds)
    return f"`{kind.__name__.lower()}`", names, " ".join(str(kind.__doc__).split()), groups


def _platforms() -> Blocks:
    yield "# Platforms"
    for heading, package in PLATFORM_NOTES.items():
        yield f"## {heading}"
        yield _notes(f"platforms.{package}")
    yield "## Collectors"
    yield (
        "Each has a row in `guardctl status`. One that fails is started again, at waits that "
        "double up to five minutes, and meanwhile is no evidence."
    )
    yield _meanings("Name", dict(sorted(_collectors())), "Source")


def _collectors() -> Iterator[tuple[str, str]]:
    for found in pkgutil.walk_packages(platforms.__path__, f"{platforms.__name__}."):
        if found.name.endswith("gtk_overlay"):  # Only the system's Python can load it.
            continue
        module = import_module(found.name)
        for _, one in inspect.getmembers(module, inspect.isclass):
            if issubclass(one, Collector) and one.__module__ == found.name and "name" in vars(one):
                yield one.name, str(module.__doc__).splitlines()[0]


def _storage() -> Blocks:
    yield "# Storage"
    yield _notes("storage")
    yield f"The store and exports have format {store.FORMAT}, and the history {history.FORMAT}."
    yield "## What each group keeps"
    yield _meanings("Group", {name: spec.holds for name, spec in GROUPS.items()}, "Keeps")
    yield "## Limits"
    yield _most(
        "What",
        {
            "Scores in the history": history.MOST_ENTRIES,
            "Alarms in the history": history.MOST_ALARMS,
            "Bytes in a profile": yaml_file.LARGEST_FILE,
            "Values in a profile, with aliases expanded": yaml_file.MOST_VALUES,
            "MB in an import, unpacked": bundle.LARGEST >> 20,
            "MB in one of its models, unpacked": packing.LARGEST_MODEL >> 20,
            "Files in an import": archives.MOST_MEMBERS,
        },
    )


def _notes(package: str) -> str:
    """Return a module's docstring, without the summary."""
    return str(inspect.getdoc(import_module(f"substitution_guard.{package}"))).split("\n\n", 1)[1]


def _meanings(what: str, named: Mapping[str, str], meaning: str = "Meaning") -> str:
    return _table((what, meaning), ((f"`{name}`", told) for name, told in named.items()))


def _most(what: str, counts: Mapping[str, int]) -> str:
    return _table((what, "At most"), ((name, f"{most:,}") for name, most in counts.items()))


def _table(heading: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (heading, *rows)]
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|---" * len(heading) + "|", *body])
