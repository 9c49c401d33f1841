"""`guardctl doctor --report`: a phone's first checks, with the owner's help."""

import sys
from pathlib import Path

import click

from ..errors import BadInput
from ..platforms.android.setup import bug_report, walkthrough
from ..platforms.host.checks import Check
from ..storage.paths import Home, is_termux
from .checks import examine, has_lock_command
from .views.layout import wrapped
from .writing import write_privately


class Terminal:
    def tell(self, text: str) -> None:
        click.echo("\n".join(wrapped(text)), err=True)

    def ask(self, question: str) -> bool | None:
        self.tell(f"{question} [y, n, or Enter to skip]")
        return {"y": True, "n": False}.get(sys.stdin.readline().strip().lower()[:1])


def walk_through(home: Home, report: Path) -> list[Check]:
    if not is_termux():
        raise BadInput("--report is for a phone; here, use --lock and --prompt")
    found: list[Check] = []
    owner, about = Terminal(), bug_report.about_phone()

    def note(*checks: Check) -> None:
        # After every step: Android may kill this, and that is when a report is most wanted.
        found.extend(checks)
        write_privately(report, bug_report.render(about, found).encode())

    note()
    note(*examine(home))
    for check in walkthrough.walk(home, owner, has_lock_command(home)):
        note(check)
    owner.tell(f"The report is in {report}. Read it, and attach it to a bug.")
    return found
