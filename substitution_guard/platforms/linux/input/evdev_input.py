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
from ....events import Button, Key, Move, Scroll, Tap
from ...collector import Collector, Context
from ..connections.inotify import watching
from ..lifecycle.units import setup_system_advice
from ..locking.logind import Logind
from .evdev_decoder import Decoder, key_presses
from .evdev_device import Device, stable_name
from .evdev_node import open_node
from .reader import Reader

FOLDER_VARIABLE = "SUBSTITUTION_GUARD_INPUT_DIR"
NOT_READABLE = "no keyboard is readable by this account; run: guardctl setup --system"
# The clocks drift apart only when the wall clock is set, or in a suspend.
CLOCK_STEP = 1.0
# The kernel queues only 5 ms of the quickest mouse's reports.
MOUSE_REST = 0.003


def input_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or "/dev/input")


@dataclass
class _Node:
    inode: int
    device: Device
    decoder: Decoder
    reader: Reader


class EvdevInput(Collector):
    """Reads only while the screen is not away and, if given, `logind` knows that it is active.

    A `Logind` with an owner need not be given: until it knows, the screen is away.
    """

    name = "evdev"
    emits = (Key, Tap, Move, Button, Scroll)
    remedy = "Plug in a keyboard."
    is_needed = True

    def __init__(self, context: Context, logind: Logind | None = None) -> None:
        super().__init__(context)
        self._logind, self._wants_pointer = logind, context.wants(Move)
        if logind is not None:  # Only user mode gives one.
            self.remedy = setup_system_advice()
        self._folder = input_folder()
        self._nodes: dict[Path, _Node] = {}
        # Nodes that are of no use or dead, each as it was then, so that a successor is tried.
        self._passed_over: dict[Path, tuple[int, int]] = {}
        self._changed = asyncio.Event()
        self._offset = time.time() - time.monotonic()

    def health(self) -> dict[str, Any]:
        names = {node.decoder.name for node in self._nodes.values()}
        return super().health() | {"devices": sorted(names)}

    async def collect(self) -> None:
        with ExitStack() as stack:
            stack.callback(self._close_all)
            for source in (self.screen, self._logind) if self._logind else (self.screen,):
                source.listeners.append(self._session_changed)
                stack.callback(source.listeners.remove, self._session_changed)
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

    def _is_wanted(self, device: Device) -> bool:
        follows_pointer = self._wants_pointer and not self.screen.is_locked
        return self._may_read and (device.is_keyboard or (follows_pointer and device.is_pointer))

    def _session_changed(self) -> None:
        self._close_all()  # What is queued goes too, and it may be the end of a password.
        self._changed.set()

    def _scan(self) -> None:
        present = {
            path: stamp
            for path in sorted(self._folder.iterdir())
            if path.name.startswith("event") and (stamp := _stamp(path))
        }
        self._passed_over = dict(self._passed_over.items() & present.items())
        for path, node in list(self._nodes.items()):
            if path not in present or present[path][0] != node.inode:
                self._remove(path)
        untried = present.keys() - self._nodes.keys() - self._passed_over.keys()
        if self._may_read:
            permitted = [self._open(path, present[path]) for path in sorted(untried)]
        else:
            permitted = [os.access(path, os.R_OK) for path in untried]
        devices = [node.device for node in self._nodes.values()]
        for node in self._nodes.values():
            node.decoder.name = stable_name(node.device, devices)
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

    def _open(self, path: Path, stamp: tuple[int, int]) -> bool:
        """Start to read the node if it is wanted, and return False if that is not permitted."""
        try:
            fd, device = open_node(path)
        except PermissionError:
            return False  # udev may be about to permit it, which inotify will tell.
        except OSError:
            return True
        if self._is_wanted(device):
            decoder = Decoder(device, self._wants_pointer)
            take, gone = partial(self._take, decoder), partial(self._gone, path)
            reader = Reader(fd, take, gone, lambda: 0.0 if device.is_keyboard else MOUSE_REST)
            self._nodes[path] = _Node(stamp[0], device, decoder, reader)
        else:
            os.close(fd)
            if not (self._wants_pointer and device.is_pointer):
                self._passed_over[path] = stamp
        return True

    def _take(self, decoder: Decoder, data: bytes) -> None:
        now = time.monotonic()
        offset = time.time() - now
        if abs(offset - self._offset) > CLOCK_STEP:
            self._offset = offset
            for node in self._nodes.values():
                node.decoder.reset()
            self.context.wiring.interrupt()
        if self.screen.is_locked:
            for tap in key_presses(data, self._offset):
                self.emit(tap)
            return
        has_lost, events = decoder.decode(data, self._offset)
        if has_lost:
            self.context.wiring.interrupt()
        for event in events:
            self.emit(event)

    def _gone(self, path: Path) -> None:
        if (stamp := _stamp(path)) and stamp[0] == self._nodes[path].inode:
            self._passed_over[path] = stamp
        self._remove(path)
        self._changed.set()

    def _remove(self, path: Path) -> None:
        self._close(path)
        self.context.wiring.interrupt()  # Keys that were down will never come up.

    def _close(self, path: Path) -> None:
        self._nodes.pop(path).reader.close()

    def _close_all(self) -> None:
        for path in list(self._nodes):
            self._close(path)


def _stamp(path: Path) -> tuple[int, int] | None:
    """Return what tells this node from a later one of the same name, or None if it is gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns
