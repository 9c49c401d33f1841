"""COSMIC, whose lock screen tells nobody, but keeps a file so as to lock again after a crash."""

import asyncio
import os
from pathlib import Path

from ....errors import Unavailable
from ...collector import Collector
from ..connections.inotify import watching
from ..lifecycle.systemd import display_session
from .spec import DesktopSpec


class CosmicLock(Collector):
    name = "cosmic_lock"
    emits = ()

    async def collect(self) -> None:
        # A session that ended while locked may have left its own file behind.
        session = await asyncio.to_thread(display_session) or os.environ.get("XDG_SESSION_ID")
        if not (session and (runtime := os.environ.get("XDG_RUNTIME_DIR"))):
            raise Unavailable("the session's id or its runtime folder is not known")
        mark, changed = Path(runtime, f"cosmic-greeter-{session}.lock"), asyncio.Event()
        with watching(mark.parent, changed.set):
            while True:
                self.screen.report(self.name, mark.exists())
                self.report(True, "the file that COSMIC's lock screen keeps")
                await changed.wait()
                changed.clear()

    def forget(self) -> None:
        self.screen.lose(self.name)


COSMIC = DesktopSpec("COSMIC", lock_watch=CosmicLock)
