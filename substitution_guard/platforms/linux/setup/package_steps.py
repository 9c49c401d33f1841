"""What the package's maintainer scripts do, as root, to the guards that are running."""

import sys
from collections.abc import Iterator
from functools import partial

from ....errors import GuardError
from ...host.changes import Changes
from ...host.programs import ask
from ..lifecycle.units import COPY, PACKAGED_GUARDCTL, restart_unit, system_unit, unit_property
from . import as_owner as steps
from . import autostart
from .shared import Package, owners, systemctl


def configure() -> Iterator[str]:
    """Move the services on to the package's code. One that was stopped by hand stays stopped."""
    states = {
        name: unit_property(system_unit(name), "ActiveState", user=False) for name in owners()
    }
    running = [system_unit(name) for name in states if states[name] not in (None, "inactive")]
    had_copy = COPY.exists()
    try:
        with Changes() as changes:
            if had_copy:
                for unit in running:
                    changes.on_failure(partial(restart_unit, unit, user=False))
                changes.on_failure(systemctl, "daemon-reload")
                Package().install(changes)
            ask("systemctl", "daemon-reload")
            for unit in running:
                restart_unit(unit, user=False)
    except (GuardError, OSError) as error:
        yield str(error)
        if had_copy:
            yield f"The copy in {COPY} stays in use."
            return
    else:
        if had_copy:
            yield f"The package has replaced the copy in {COPY}. What was learnt is kept."
    yield from steps.in_every_session(Package.python, steps.follow_package)
    for name in (name for name in states if states[name] == "inactive"):
        yield f"{name}'s guard is not running. To start it: sudo guardctl restart --owner {name}"


def remove() -> Iterator[str]:
    if not COPY.exists():  # Else system mode is not the package's.
        for name in owners():
            ask("systemctl", "stop", system_unit(name))
            ask("systemctl", "reset-failed", system_unit(name))
            yield f"{name} is no longer guarded. What was learnt stays until the package is purged."
    yield from steps.in_every_session(Package.python, steps.leave_with_package)
    for keeper in autostart.stop_all_of(PACKAGED_GUARDCTL):
        yield f"A guard that runs without systemd does not stop. Its script is process {keeper}."


if __name__ == "__main__":
    for line in {"configure": configure, "remove": remove}[sys.argv[1]]():
        print(line)
