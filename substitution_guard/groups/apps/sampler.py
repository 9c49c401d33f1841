"""Focus changes and commands, as uses of programs."""

import math
from dataclasses import dataclass, field

from ...events import App, Command, Event
from ..base import Sampler
from ..context import hashed, is_placeholder, local_hour, paired

SOURCES = ("app", "command")
# Longer than this in one application is a suspend or an empty chair.
LONGEST_DWELL = 3600.0
# Dwell times are binned by this factor.
DWELL_STEP = 3.0


@dataclass(frozen=True, slots=True)
class Use:
    """One use of a program. Names are hashes, and 0 means not known."""

    source: str
    hour: int
    name: int = field(repr=False)
    # The program before this one, paired with this one.
    step: int = field(repr=False)
    # The application just left, paired with how long it had the focus.
    dwell: int = field(repr=False)


class UseSampler(Sampler[Use]):
    def __init__(self) -> None:
        self._app = 0
        self._focused_at = -math.inf
        self._command = 0

    def push(self, event: Event) -> Use | None:
        if type(event) is App:
            return self._focus(event)
        if type(event) is Command and not is_placeholder(event.name):
            return self._command_run(event)
        return None

    def _focus(self, event: App) -> Use | None:
        if is_placeholder(event.id):
            self._focused_at = -math.inf
            return None
        name, previous = hashed(event.id), self._app
        if name == previous:
            return None
        seconds, dwell = event.t - self._focused_at, 0
        if seconds <= LONGEST_DWELL:
            dwell = paired(previous, int(math.log(1 + seconds, DWELL_STEP)))
        self._app, self._focused_at = name, event.t
        return Use("app", local_hour(event.t, event.tz), name, _step(previous, name), dwell)

    def _command_run(self, event: Command) -> Use:
        name, previous = hashed(event.name), self._command
        self._command = name
        # The wait for the next command is the program's running time as much as the person's.
        return Use("command", local_hour(event.t, event.tz), name, _step(previous, name), dwell=0)


def _step(previous: int, name: int) -> int:
    return paired(previous, name) if previous else 0
