"""KDE Plasma, which tells the focus through a KWin script that is loaded at run time."""

import math
import re
from contextlib import suppress

from dbus_fast import BusType, Message, MessageType, NameFlag, RequestNameReply

from ....errors import Unavailable
from ....shipped import shipped
from ....storage.paths import APPLICATION, config_paths
from ...focus import Focus
from ..connections.bus import BusError, Link, connected
from ..connections.bus_collector import BusCollector
from ..locking.curtain_terms import is_prompt
from ..locking.leniency import Leniency, read_settings
from .spec import DesktopSpec

_SCRIPT_CALLS = "org.substitution_guard.KWinFocus"
_KWIN = "org.kde.KWin"
_SCRIPT_RUNS_WITHIN = 2.0
_USUAL_GRACE = "5"
_LOCK_SETTINGS = "System Settings, Screen Locking, Delay before password required"

NO_SCRIPT = "KWin is not running the guard's script"


class KWinFocus(BusCollector, Focus):
    """A KWin script cannot send signals, so it calls a name that this collector owns."""

    name = "kwin_focus"
    bus = BusType.SESSION

    async def follow(self, link: Link) -> None:
        await link.watch(_KWIN)
        async with connected(self.bus) as bus:
            bus.add_message_handler(self._answer)
            reply = await bus.request_name(_SCRIPT_CALLS, NameFlag.DO_NOT_QUEUE)
            if reply is not RequestNameReply.PRIMARY_OWNER:
                raise Unavailable("another guard is listening to KWin")
            await self._keep_loaded(link)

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
                self.forget()
                self.report(False, NO_SCRIPT)
        finally:
            with suppress(BusError):
                await _scripting(link, "unloadScript", APPLICATION)

    def _answer(self, call: Message) -> Message | None:
        if call.message_type is not MessageType.METHOD_CALL or call.signature != "s":
            return None
        if call.member == "IsPrompt":
            is_ours = self.is_prompting and is_prompt(*call.body)
            return Message.new_method_return(call, "b", [is_ours])
        if call.member != "Focused":
            return None
        self.heard(*call.body)
        return Message.new_method_return(call)


async def _scripting(link: Link, method: str, *texts: str) -> list[object]:
    member = f"org.kde.kwin.Scripting.{method}"
    return list(await link.call(_KWIN, "/Scripting", member, "s" * len(texts), *texts))


def _leniency() -> Leniency | None:
    folders = reversed(config_paths())
    text = "\n".join(read_settings(folder / "kscreenlockerrc") for folder in folders)
    settings = dict(re.findall(r"^\s*(\w+)(?:\[\$\w+\])?\s*=\s*(\S+)", text, re.MULTILINE))
    fix = f'In {_LOCK_SETTINGS}, choose "Require password immediately".'
    if settings.get("RequirePassword", "").lower() in ("false", "0", "no", "off"):
        return Leniency(math.inf, 'Plasma\'s "Never require password"', fix)
    grace = settings.get("LockGrace", _USUAL_GRACE)
    if grace.isdecimal() and float(grace):
        return Leniency(float(grace), "Plasma's delay", fix, is_for_idleness=True)
    return None


KDE = DesktopSpec(
    "KDE",
    focus=KWinFocus,
    screensaver=("org.freedesktop.ScreenSaver", "/ScreenSaver"),
    leniency=_leniency,
)
