"""Which application has the focus, from our own code inside GNOME Shell or KWin (sensors/)."""

from abc import abstractmethod
from contextlib import suppress

from dbus_fast import BusType, Message, MessageType, NameFlag, RequestNameReply

from ....errors import Unavailable
from ....storage.paths import APPLICATION, shipped
from ...collector import Collector
from ...focus import Focus
from ...wiring import Emit
from ..bus import BusError, Link, connect, is_owner_change, linked

_PATH = "/org/substitution_guard/Focus"
_INTERFACE = "org.substitution_guard.Focus"
_EXTENSION = "org.substitution_guard.GnomeFocus"
_SCRIPT_CALLS = "org.substitution_guard.KWinFocus"
_KWIN = "org.kde.KWin"
_SCRIPT_RUNS_WITHIN = 2.0

NO_SCRIPT = "KWin is not running the guard's script"
NO_EXTENSION = (
    "the guard's GNOME extension is not running; unless the screen is locked, "
    "run `guardctl setup` and log in again"
)


class _SensorFocus(Collector):
    def __init__(self, emit: Emit) -> None:
        super().__init__()
        self._focus = Focus(emit)

    @abstractmethod
    async def _follow(self, link: Link) -> None: ...

    async def collect(self) -> None:
        try:
            async with linked(BusType.SESSION) as link:
                await self._follow(link)
        except BusError as error:
            raise Unavailable(str(error)) from None
        finally:
            self._focus.lost()

    def _heard(self, app: str) -> None:
        self._focus.moved(app)
        self.report(True, "the focused application's id")


class GnomeFocus(_SensorFocus):
    name = "gnome_focus"

    async def _follow(self, link: Link) -> None:
        await link.watch(_EXTENSION, f"interface='{_INTERFACE}',member='Focused'")
        while True:
            if link.is_running(_EXTENSION):
                self._heard(*await link.call(_EXTENSION, _PATH, f"{_INTERFACE}.GetApp"))
            else:
                self._focus.lost()
                self.report(False, NO_EXTENSION)
            while (signal := await link.next_signal()) and not is_owner_change(signal):
                self._heard(*signal.body)


class KWinFocus(_SensorFocus):
    """A KWin script cannot send signals, so it calls a name that this collector owns."""

    name = "kwin_focus"

    async def _follow(self, link: Link) -> None:
        await link.watch(_KWIN)
        bus = await connect(BusType.SESSION)
        try:
            bus.add_message_handler(self._answer)
            reply = await bus.request_name(_SCRIPT_CALLS, NameFlag.DO_NOT_QUEUE)
            if reply is not RequestNameReply.PRIMARY_OWNER:
                raise Unavailable("another guard is listening to KWin")
            await self._keep_loaded(link)
        finally:
            bus.disconnect()

    async def _keep_loaded(self, link: Link) -> None:
        script = str(shipped("sensors") / "kwin" / "focus.js")
        try:
            while True:
                if link.is_running(_KWIN):
                    await _scripting(link, "unloadScript", APPLICATION)  # A crash leaves it there.
                    if await _scripting(link, "loadScript", script, APPLICATION) == [-1]:
                        raise Unavailable("KWin did not load the guard's script")
                    # A script's own `run` has a path that differs by version, and may be taken.
                    await _scripting(link, "start")
                else:
                    self.report(False, "KWin is not running")
                if await link.next_signal(_SCRIPT_RUNS_WITHIN) is None:
                    if link.is_running(_KWIN) and not self.available:
                        self.report(False, NO_SCRIPT)
                    await link.next_signal()
                self._focus.lost()
                self.report(False, NO_SCRIPT)
        finally:
            with suppress(BusError):
                await _scripting(link, "unloadScript", APPLICATION)

    def _answer(self, call: Message) -> Message | None:
        is_call = call.message_type is MessageType.METHOD_CALL and call.member == "Focused"
        if not (is_call and call.signature == "s"):
            return None
        self._heard(*call.body)
        return Message.new_method_return(call)


async def _scripting(link: Link, method: str, *texts: str) -> list[object]:
    member = f"org.kde.kwin.Scripting.{method}"
    return list(await link.call(_KWIN, "/Scripting", member, "s" * len(texts), *texts))
