"""The command lines that status bars, scripts and units give, read without click.

click takes longer to load than `status` does to run, and 1 MB of a process that stays. Each
shortcut calls what its command calls. Any other spelling, and any fault, is left to click.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from ..storage.paths import Home

HOME_VARIABLE = "GUARDCTL_HOME"


def shortcut_for(arguments: list[str]) -> Callable[[], None] | None:
    folder = os.environ.get(HOME_VARIABLE) or None
    if arguments[:1] == ["--home"] and arguments[1:]:
        _, folder, *arguments = arguments
    if folder is not None and not os.access(f"{folder or '.'}/", os.R_OK):
        return None
    if (command := _command(arguments)) is None:
        return None
    return lambda: command(Home.at(None if folder is None else Path(folder)))


def _command(arguments: list[str]) -> Callable[[Home], None] | None:
    match arguments:
        case ["status", *options] if options in ([], ["--json"], ["--line"], ["--waybar"]):
            from .views.status import status_text

            if sys.stdout.encoding == "ascii":  # click takes that for a mistake, and writes UTF-8.
                return None
            return lambda home: print(status_text(home, "".join(options)[2:]), flush=True)
        case ["require"] | ["require", "--", *_]:
            from .proof import require_owner

            return lambda home: require_owner(home, arguments[2:])
        case ["run"] | ["run", "--verbose"]:
            from .resident import be_guard

            return lambda home: be_guard(home, verbose="--verbose" in arguments)
        case ["run", "--system", owner] | ["run", "--verbose", "--system", owner]:
            from .resident import be_guard

            return lambda home: be_guard(home, verbose=arguments[1] == "--verbose", owner=owner)
        case ["agent"]:
            from .resident import be_agent

            return be_agent
    return None
