"""Every command of `guardctl`. A command's module loads only when it is wanted."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from .. import __version__
from ..errors import GuardError
from ..platforms.host.blas import one_blas_thread
from ..platforms.host.garbage import lasting
from ..storage.paths import Home
from .streams import drop_unwritable_output, mend_streams
from .views.output import echo_error, wrapped_error

# Each command and its module, under its heading in `--help`.
_SECTIONS = {
    "Start": {
        "demo": "demo",
        "setup": "setup",
        "doctor": "doctor",
        "pin": "pin",
        "shell": "shell",
        "completion": "completion",
        "manual": "manual",
    },
    "See what it thinks": {
        "status": "status",
        "history": "history",
        "explain": "history",
        "answer": "answer",
        "report": "report",
    },
    "Try and adjust": {
        "drill": "drill",
        "tune": "tune",
        "profile": "profile",
        "companion": "companions",
        "tether": "companions",
        "exempt": "answer",
        "guest": "pause",
        "pause": "pause",
        "resume": "pause",
    },
    "Lock, or ask for the PIN": {
        "lock": "gate",
        "require": "gate",
        "protect": "protect",
    },
    "What it has learnt": {
        "enroll": "teach",
        "relearn": "teach",
        "people": "people",
        "undo": "undo",
        "forget": "teach",
        "export": "transfer",
        "import": "transfer",
    },
    "The service": {
        "run": "run",
        "restart": "setup",
        "uninstall": "setup",
        "agent": "units",
        "stopped": "units",
    },
    "Traces and experiments": {
        "feed": "feed",
        "score": "judge",
        "replay": "judge",
        "evaluate": "evaluate",
        "reproduce": "reproduce",
    },
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


@contextmanager
def _fitting_usage_errors() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        if type(error).show is not click.UsageError.show:  # It is a page of help.
            raise
        lines = f"Error: {error.format_message()}".replace("\n\t", " ").split("\n")
        message = "\n".join(map(wrapped_error, lines)).removeprefix("Error:").lstrip(" ")
        raise click.UsageError(message, error.ctx) from None


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        mend_streams()
        try:
            return super().main(*arguments, **options)
        except (GuardError, OSError) as error:  # click has ended quietly at a broken pipe.
            drop_unwritable_output()
            echo_error(_told(error))
            sys.exit(error.exit_status if isinstance(error, GuardError) else 1)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _fitting_usage_errors():
            return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        with one_blas_thread(), lasting():
            module = import_module(f".commands.{_MODULES[cmd_name]}", __package__)
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        is_unknown = args[0] not in _MODULES and not ctx.resilient_parsing

        if is_unknown and (close := get_close_matches(args[0], _MODULES, n=1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(map(len, _MODULES))
        for heading, names in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            rows = [
                (f"{one.name:<{longest}}", one.get_short_help_str(formatter.width - longest - 4))
                for one in commands
                if not one.hidden
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        with _fitting_usage_errors():
            result = super().invoke(ctx)
        print(end="", flush=True)  # At exit, a closed pipe would get Python's own complaint.
        return result


def _told(error: GuardError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


@click.group(
    "guardctl",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Example: guardctl status",
)
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="GUARDCTL_HOME",
    metavar="DIR",
    help="Keep the profile, the state and the socket here, not in the XDG places.",
)
@click.version_option(__version__)
@click.pass_context
def guardctl(context: click.Context, home: Path | None) -> None:
    """Notice when someone other than the owner is using this unlocked machine.

    A DURATION is written 90s, 10m, 2h or 14d. Without a terminal, a PIN is read as a line on
    stdin. The exit status is 0 if done, 1 if it failed, 2 for bad usage or input, which changes
    nothing, and 3 if the guard is not running.
    """
    context.obj = Home.at(home)
