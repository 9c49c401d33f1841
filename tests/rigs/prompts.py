"""A challenge with no guard behind it, and a pinentry that shows nothing."""

import os
from urllib.parse import unquote

from substitution_guard.engine.causes import Cause, Kind
from substitution_guard.platforms.linux.prompting.challenge import Challenge
from substitution_guard.platforms.linux.prompting.handover import Handover
from substitution_guard.platforms.screen import Screen
from substitution_guard.profile.files import load_profile

from ..support import wait_for
from .lockers import put_on_path

TYPING = Cause(Kind.SCORES, "typing")


def settings(**changes):
    return load_profile().response.model_copy(update={"pin_deadline": 60} | changes)


def challenge(dialogs, check_pin, **changes):
    choices = {"me": "It's me", "guest": "Lend it"}
    return Challenge(TYPING, choices, check_pin, settings(**changes), dialogs, Handover(Screen()))


class WaitingPinentry:
    """It keeps what it is told, and answers when the test does."""

    def __init__(self, processes):
        self._told, self._entries = processes.folder / "told", processes.folder / "entries"
        self._told.touch()
        os.mkfifo(self._entries)
        # Opened to write as well, or the last entry's writer could close it on the next prompt.
        script = f"""echo OK
        while read -r line; do
            echo "$line" >>{self._told}
            [ "$line" = GETPIN ] && read -r entry <>{self._entries} && echo "D $entry"
            echo OK
        done"""
        self.command = [str(put_on_path(processes, "waiting-pinentry", script))]

    @property
    def shown(self):
        """The text of each opening so far."""
        return unquote(self._told.read_text()).split("GETPIN")[:-1]

    def await_text(self, words):
        wait_for(lambda: words in "".join(self.shown[-1:]), f"a prompt that says {words}")

    def enter(self, entry):
        self._entries.write_text(f"{entry}\n")
