"""All that differs from one desktop to another. The defaults are a plain Wayland compositor's."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...collector import Collector, Context
from ...focus import Focus
from .leniency import Leniency
from .toplevel_focus import ToplevelFocus


@dataclass(frozen=True)
class DesktopSpec:
    # As XDG_CURRENT_DESKTOP has it, and those that name it there as well without being it.
    name: str | None = None
    look_alikes: tuple[str, ...] = ()
    # Finds its socket, which tells the desktop where that variable does not.
    socket: Callable[[], Path | None] | None = None
    focus: Callable[[Context], Focus] = ToplevelFocus
    # The bus name and the path of its own lock screen.
    screensaver: tuple[str, str] | None = None
    # Sees its locks, where they set no LockedHint.
    lock_watch: Callable[[Context], Collector] | None = None
    # Reads from its settings when its lock screen opens without the password.
    leniency: Callable[[], Leniency | None] = lambda: None
    # Each stays in the foreground until the password is given, and then exits with 0.
    lockers: tuple[tuple[str, ...], ...] = (("swaylock",), ("hyprlock",))
    # Those that a user unit must be given.
    variables: tuple[str, ...] = ()
    # Makes the line of its configuration that runs a command at login, if not `exec COMMAND`.
    autostart: Callable[[str], str] | None = None
    # Those to try before the usual ones.
    pinentries: tuple[str, ...] = ()
    # Whether the shell draws the prompt, through the guard's extension. It has no layer shell.
    draws_prompt: bool = False
