"""Keys and pointer from the kernel's input nodes, which serve Wayland, X11 and the console."""

import asyncio
import os
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ....errors import Unavailable
from ....events import Button, Key, Loss, Move, Scroll, Tap, as_taps
from ...collector import Collector, Context
from ..connections.inotify import watching
from ..lifecycle.units import setup_system_advice
from ..locking.logind import Logind
from .evdev_decoder import KeyDecoder, PointerDecoder
from .evdev_device import Device, stable_name
from .evdev_node import open_node
from .evdev_palms import Typing
from .reader import Reader

FOLDER_VARIABLE = "SUBSTITUTION_GUARD_INPUT_DIR"
NOT_READABLE = "no keyboard is readable by this account; run: guardctl setup --system"

Decoder = KeyDecoder | PointerDecoder
# A node, and what is read from it. One that has both keys and a pointer is opened twice.
Source = tuple[Path, type[Decoder]]


def input_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or "/dev/input")


@dataclass
class _Stream:
    inode: int
    device: Device
    decoder: Decoder
    reader: Reader


class EvdevInput(Collector):
    """Reads only while the screen is not away and, if given, `logind` knows that it is active.

    A `Logind` with an owner need not be given: until it knows, the screen is away.
    """

    name = "evdev"
    emits = (Key, Tap, Move, Button, Scroll, Loss)
    remedy = "Plug in a keyboard."
    is_needed = True

    def __init__(self, context: Context, logind: Logind | None = None) -> None:
        super().__init__(context)
        self._logind, self._wants_pointer = logind, context.wants(Move)
        if logind is not None:  # Only user mode gives one.
            self.remedy = setup_system_advice()
        self._folder = input_folder()
        self._streams: dict[Source, _Stream] = {}
        # Those that are of no use or dead, each as it was then, so that a successor is tried.
        self._passed_over: dict[Source, tuple[int, int]] = {}
        self._changed, self._typing = asyncio.Event(), Typing()

    def health(self) -> dict[str, Any]:
        names = {stream.decoder.name for stream in self._streams.values()}
        return super().health() | {"devices": sorted(names)}

    async def collect(self) -> None:
        with ExitStack() as stack:
            stack.callback(self._close_all)
            for watched in (self.screen, self._logind) if self._logind else (self.screen,):
                watched.listeners.append(self._session_changed)
                stack.callback(watched.listeners.remove, self._session_changed)
            try:
                stack.enter_context(watching(self._folder, self._changed.set))
                while True:
                    self._changed.clear()
                    self._scan()
                    await self._changed.wait()
            except OSError as error:
                raise Unavailable(f"cannot watch {self._folder}: {error.strerror}") from None

    @property
    def _may_read(self) -> bool:
        return not self.screen.is_away and (self._logind is None or self._logind.is_active)

    def _session_changed(self) -> None:
        self._close_all()  # What is queued goes too, and it may be the end of a password.
        self._changed.set()

    def _scan(self) -> None:
        kinds = (KeyDecoder, PointerDecoder) if self._wants_pointer else (KeyDecoder,)
        present: dict[Source, tuple[int, int]] = {
            (path, kind): stamp
            for path in sorted(self._folder.iterdir())
            if path.name.startswith("event") and (stamp := _stamp(path))
            for kind in kinds
        }
        self._passed_over = dict(self._passed_over.items() & present.items())
        for source, stream in list(self._streams.items()):
            if source not in present or present[source][0] != stream.inode:
                self._remove(source)
        untried = present.keys() - self._streams.keys() - self._passed_over.keys()
        if self.screen.is_locked:
            untried = {(path, kind) for path, kind in untried if kind is KeyDecoder}
        if self._may_read:
            permitted = [self._open(source, present[source]) for source in untried]
        else:
            permitted = [os.access(path, os.R_OK) for path, _ in untried]
        devices = [stream.device for stream in self._streams.values()]
        for stream in self._streams.values():
            stream.decoder.name = stable_name(stream.device, devices)
        self.report(*self._describe(devices, is_refused=not all(permitted)))

    def _describe(self, devices: list[Device], is_refused: bool) -> tuple[bool, str]:
        has_keys = any(device.is_keyboard for device in devices)
        has_pointer = self._wants_pointer and any(device.is_pointer for device in devices)
        if is_refused and not has_keys:
            return False, NOT_READABLE
        if self.screen.is_away:
            return True, "not reading while the owner's session is not the active one"
        if not self._may_read:
            return False, "not reading until logind says that this session has the seat"
        if self.screen.is_locked:
            return True, "only counting key presses while the screen is locked"
        if not devices:
            return False, "no keyboard or pointer is plugged in"
        kinds = ["keys"] * has_keys + ["pointer"] * has_pointer
        return True, f"{' and '.join(kinds)} from the kernel"

    def _open(self, source: Source, stamp: tuple[int, int]) -> bool:
        """Start to read it if the device has any such input. Return False if not permitted."""
        path, kind = source
        try:
            fd, device = open_node(path, kind.ignores)
        except PermissionError:
            return False  # udev may be about to permit it, which inotify will tell.
        except OSError:
            return True
        if device.is_keyboard if kind is KeyDecoder else device.is_pointer:
            decoder = kind(device, self._typing)
            take, gone = partial(self._take, decoder), partial(self._gone, source)
            reader = Reader(fd, take, gone, decoder.rest)
            self._streams[source] = _Stream(stamp[0], device, decoder, reader)
        else:
            os.close(fd)
            self._passed_over[source] = stamp
        return True

    def _take(self, decoder: Decoder, data: bytes) -> None:
        events = decoder.decode(data)
        for event in as_taps(events) if self.screen.is_locked else events:
            self.emit(event)

    def _gone(self, source: Source) -> None:
        if (stamp := _stamp(source[0])) and stamp[0] == self._streams[source].inode:
            self._passed_over[source] = stamp
        self._remove(source)
        self._changed.set()

    def _remove(self, source: Source) -> None:
        stream = self._streams.pop(source)
        stream.reader.close()
        self.emit(stream.decoder.loss(time.time()))  # What was down will never come up.

    def _close_all(self) -> None:
        for stream in self._streams.values():
            stream.reader.close()
        self._streams.clear()


def _stamp(path: Path) -> tuple[int, int] | None:
    """Return what tells this node from a later one of the same name, or None if it is gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns
