"""The phone's level, its lock and its foreground app.

Android's event log says when to look, and `dumpsys` says what is so.
"""

import asyncio
import time
from contextlib import suppress

from ....errors import Unavailable
from ....events import App
from ...collector import Collector
from ...host.tasks import first_of
from .. import advice
from ..access import dumps
from ..access.levels import Level
from ..access.routes import Console
from .context import PhoneContext

# An app may be started through another, which is in front for some milliseconds.
SETTLES_IN = 0.3
# The lock's state can lag behind the log.
LOOK_AGAIN_AFTER = 2.0
LOOK_EVERY = 600.0
LOOK_EVERY_WITHOUT_LOG = 60.0
POLL_SCREEN_EVERY = 10.0
SEEK_ROUTE_EVERY = 300.0
REOPEN_LOG_AFTER = 300.0
# It draws the guard's own prompts.
PROMPTER = "com.termux.api"


class AndroidScreen(Collector):
    name = "android_screen"
    emits = (App,)
    remedy = advice.SECOND_LEVEL

    def __init__(self, context: PhoneContext) -> None:
        super().__init__(context)
        self._phone, self._routes = context.phone, context.routes
        # Without READ_LOGS, logcat runs and prints nothing.
        self._hears_log = False
        # How many more times to read the lock's state, after the log has mentioned it.
        self._looks_owed = 0
        self._announced: str | None = None

    async def collect(self) -> None:
        while True:
            async with self._routes.best() as console:
                if console is not None:
                    await self._follow(console)
                    continue
            if self._phone.is_seeking:
                self._phone.lose_route()
            await self._phone.look_at_screen()
            self.report(False, "; ".join(self._routes.obstacles.values()))
            await first_of(asyncio.sleep(SEEK_ROUTE_EVERY), self._poll_screen())

    async def _poll_screen(self) -> None:
        while self._phone.sees_screen:
            await asyncio.sleep(POLL_SCREEN_EVERY)
            await self._phone.look_at_screen()
        await asyncio.sleep(SEEK_ROUTE_EVERY)

    async def _follow(self, console: Console) -> None:
        """Return when a better route has opened."""
        self._phone.connect(console)
        try:
            await first_of(
                self._watch(console), self._read_log(console), self._await_better(console)
            )
        finally:
            self._phone.connect(None)

    async def _await_better(self, console: Console) -> None:
        while True:
            await asyncio.sleep(SEEK_ROUTE_EVERY)
            if console.route.level < Level.SHELL:
                async with self._routes.best(at_least=Level.SHELL) as better:
                    if better is not None:
                        return

    async def _read_log(self, console: Console) -> None:
        while True:
            with suppress(Unavailable):
                async with console.route.stream(dumps.EVENTS) as log:
                    async for line in log.lines():
                        self._hear(line)
            # The route itself may have gone, which a look will show.
            self._hears_log = False
            self._phone.wants_look.set()
            await asyncio.sleep(REOPEN_LOG_AFTER)

    def _hear(self, line: str) -> None:
        if app := dumps.resumed_app(line):
            self._phone.app = app
        elif dumps.concerns_lock(line):
            self._looks_owed = 2
            self._phone.disturb()
        else:
            return
        self._hears_log = True
        self._phone.wants_look.set()

    async def _watch(self, console: Console) -> None:
        phone = self._phone
        while True:
            phone.wants_look.clear()
            self._looks_owed = max(0, self._looks_owed - 1)
            await phone.look()
            if not self._hears_log and phone.is_awake:
                found = dumps.foreground(await console.ask(dumps.FOREGROUND))
                phone.app = phone.app if self._hears_log else found
            self._announce()
            how = "as they change" if self._hears_log else "each minute, until the event log speaks"
            self.report(True, f"the lock and the foreground app, by {console.route.name}, {how}")
            wait = LOOK_EVERY if self._hears_log else LOOK_EVERY_WITHOUT_LOG
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_AGAIN_AFTER if self._looks_owed else wait):
                    await phone.wants_look.wait()
                await asyncio.sleep(SETTLES_IN)

    def _announce(self) -> None:
        """Waking the phone counts as turning to its app again, which is a sign of use."""
        phone = self._phone
        app = phone.app if phone.is_awake and not phone.is_locked else None
        if app not in (self._announced, PROMPTER):
            self._announced = app
            if app is not None:
                self.emit(App(time.time(), app, time.localtime().tm_gmtoff))
