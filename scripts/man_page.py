"""guardctl(1), from the commands' own help."""

import inspect
from collections.abc import Iterator

import click

from substitution_guard.cli.group import guardctl

_ENDING = r""".SH "EXIT STATUS"
0 done, 1 failed, 2 bad usage or bad input, 3 the guard is not running.
.SH "SEE ALSO"
The manual: run
.BR "guardctl manual" ,
or look in
.IR /usr/share/doc/substitution\-guard ."""


def man_page(version: str, date: str) -> str:
    root = click.Context(guardctl, info_name="guardctl", **guardctl.context_settings)
    summary = guardctl.get_short_help_str(200).rstrip(".")
    lines = [
        f'.TH GUARDCTL 1 {date} "Substitution Guard {version}"',
        *(".nh", ".ad l"),
        *(".SH NAME", rf"guardctl \- {_text(summary[0].lower() + summary[1:])}"),
        *(".SH SYNOPSIS", _usage(root)),
        *(".SH OPTIONS", *_options(root)),
        *(".SH COMMANDS", *_commands(root)),
        _ENDING,
    ]
    return "\n".join(lines) + "\n"


def _commands(parent: click.Context) -> Iterator[str]:
    if not isinstance(group := parent.command, click.Group):
        return
    for name in group.list_commands(parent):
        if (command := group.get_command(parent, name)) and not command.hidden:
            context = click.Context(command, parent, name)
            yield f".SS {_usage(context)}"
            yield from _paragraphs(command.help)
            yield from _options(context)
            yield from _paragraphs(command.epilog)
            yield from _commands(context)


def _usage(context: click.Context) -> str:
    return _text(" ".join([context.command_path, *context.command.collect_usage_pieces(context)]))


def _options(context: click.Context) -> Iterator[str]:
    command = context.command
    # Only the first list has --help, which every command takes.
    for parameter in command.params if context.parent else command.get_params(context):
        if record := parameter.get_help_record(context):
            yield from (".TP", rf"\fB{_text(record[0])}\fR", _text(record[1]))


def _paragraphs(text: str | None) -> Iterator[str]:
    for paragraph in filter(None, inspect.cleandoc(text or "").split("\n\n")):
        first, *rest = map(_text, paragraph.splitlines())
        # click's mark for lines that must not be filled.
        yield from (".PP", ".nf", *rest, ".fi") if "\b" in first else (".PP", first, *rest)


def _text(line: str) -> str:
    """Keep roff from reading any of it as a request, or making it unfit to be copied."""
    spelt = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "~": r"\(ti"}
    return r"\&" * line.startswith(".") + line.translate(str.maketrans(spelt))
