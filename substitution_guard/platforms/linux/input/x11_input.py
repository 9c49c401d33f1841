"""Keys and pointer from XInput 2.2 raw events, which reach us whichever window has the focus."""

import asyncio
import os
import socket
import time
from contextlib import ExitStack
from functools import partial
from typing import Any

from Xlib.display import Display
from Xlib.ext import xinput

from ....errors import Absent, Unavailable
from ....events import Button, Key, Move, Scroll
from ...collector import POINTER_REST, Collector, Context
from ...host.threads import in_background
from ..connections.x11_collector import CLOSED, opened_display
from ..session import IN_THE_DESKTOP
from . import x11_raw as raw
from .reader import Reader

_SLAVES = (xinput.SlavePointer, xinput.SlaveKeyboard)
_KEYS = (raw.KEY_PRESS, raw.KEY_RELEASE)
_POINTER = (raw.BUTTON_PRESS, raw.BUTTON_RELEASE, raw.MOTION)


class X11Input(Collector):
    """Keys have a connection to themselves, so that they never wait for the pointer's rest."""

    name = "x11"
    emits = (Key, Move, Button, Scroll)
    remedy = IN_THE_DESKTOP
    is_needed = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._streams = (_KEYS, _POINTER) if context.wants(Move) else (_KEYS,)
        self._clock = raw.ServerClock()
        self._ended = asyncio.Event()
        self._names: list[str] = []

    def health(self) -> dict[str, Any]:
        return super().health() | {"devices": self._names if self.available else []}

    async def collect(self) -> None:
        what = "keys and pointer" if _POINTER in self._streams else "keys"
        while True:
            self._ended.clear()
            with ExitStack() as readers:
                decoders = [await self._follow(kinds, readers) for kinds in self._streams]
                self.report(True, f"{what} from XInput 2.2")
                await self._ended.wait()
            if not any(decoder.devices_changed for decoder in decoders):
                raise Unavailable(CLOSED)

    async def _follow(self, kinds: tuple[int, ...], readers: ExitStack) -> raw.RawDecoder:
        fd, decoder = await in_background(partial(self._subscribe, kinds))
        rest = POINTER_REST if kinds is _POINTER else 0.0
        reader = Reader(fd, partial(self._take, decoder), self._ended.set, lambda: rest)
        readers.callback(reader.close)
        return decoder

    def _take(self, decoder: raw.RawDecoder, data: bytes) -> None:
        for event in decoder.decode(data, time.time()):
            self.emit(event)
        if decoder.devices_changed:
            self._ended.set()

    def _subscribe(self, kinds: tuple[int, ...]) -> tuple[int, raw.RawDecoder]:
        """Take a connection over from python-xlib, and only then ask for events: it reads ahead."""
        with opened_display() as display:
            request = raw.selection(_xinput_opcode(display), display.screen().root.id, kinds)
            listed = display.xinput_query_device(xinput.AllDevices).devices
            connection = socket.socket(socket.AF_UNIX, fileno=os.dup(display.fileno()))
        self._names = sorted({_name(info) for info in listed if info.use in _SLAVES})
        devices = {info.deviceid: raw.Device(_name(info), _is_absolute(info)) for info in listed}
        with connection:
            connection.sendall(request)
            connection.setblocking(False)
            return connection.detach(), raw.RawDecoder(devices, self._clock)


def _xinput_opcode(display: Display) -> int:
    if (extension := display.query_extension(xinput.extname)) is None:
        raise Absent("the X server has no XInput extension")
    opcode: int = extension.major_opcode
    # python-xlib's own call asks for 2.0, whose clients hear nothing during a grab.
    version = xinput.XIQueryVersion(
        display=display.display, opcode=opcode, major_version=2, minor_version=2
    )
    if (version.major_version, version.minor_version) < (2, 2):
        raise Absent("the X server's XInput is older than 2.2")
    return opcode


def _name(info: Any) -> str:
    """The server passes on the kernel's UTF-8, which python-xlib takes for Latin-1."""
    return str(info.name).encode("latin-1").decode(errors="replace")


def _is_absolute(info: Any) -> bool:
    return any(
        part["type"] == xinput.ValuatorClass and part["number"] == 0 and part["mode"]
        for part in info.classes
    )
