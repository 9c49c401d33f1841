"""USB devices, from their nodes and sysfs. The units allow no netlink socket, so not from udev."""

import asyncio
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ....errors import Unavailable
from ...host.tasks import first_of
from ...host.threads import in_background
from ..connections.inotify import watching
from .companions import CompanionCollector
from .nearby import Thing

ROOT_VARIABLE = "SUBSTITUTION_GUARD_USB_ROOT"
NO_BUS = "there is no USB bus"

_MAJOR, _DEVICES_A_BUS = 189, 128
_CONTROLLER = "001"


class Usb(CompanionCollector):
    name = "usb"
    remedy = "Check that /dev/bus/usb exists, or remove the device with `guardctl tether`."
    prefix = "usb:"

    async def collect(self) -> None:
        changed = asyncio.Event()
        ids: dict[Path, str] = {}
        try:
            with watching(_buses(), changed.set) as watch_too:
                while True:
                    changed.clear()
                    for bus in _buses().glob("*"):
                        with suppress(FileNotFoundError):
                            watch_too(bus)
                    nodes = _nodes()
                    # Each on its own: a second device of the same make must not stand in for it.
                    pulled = [ids.pop(node) for node in ids.keys() - nodes]
                    self.see(dict.fromkeys(ids.values(), True) | dict.fromkeys(pulled, False))
                    watch_too(_buses())  # It goes with the last bus, and may have come back.
                    await first_of(self._learn(ids, nodes - ids.keys()), changed.wait())
                    await changed.wait()
        except FileNotFoundError:
            raise Unavailable(NO_BUS) from None
        except OSError as error:
            raise Unavailable(f"cannot watch the USB buses: {error.strerror}") from None

    async def _learn(self, ids: dict[Path, str], nodes: set[Path]) -> None:
        """sysfs blocks while a driver sets a device up, which must not delay news of a removal."""
        found = await in_background(partial(_identified, nodes)) if nodes else {}
        ids |= {node: thing.id for node, thing in found.items()}
        self.see(dict.fromkeys(ids.values(), True))
        self.report(True, "USB devices")


def plugged_in() -> list[Thing]:
    if not _buses().is_dir():
        raise Unavailable(NO_BUS)
    return list(_identified(_nodes()).values())


def _root() -> Path:
    return Path(os.environ.get(ROOT_VARIABLE) or "/")


def _buses() -> Path:
    return _root() / "dev/bus/usb"


def _nodes() -> set[Path]:
    """A node goes before its folder in sysfs does, and comes after it."""
    nodes: set[Path] = set()
    for bus in _buses().glob("[0-9][0-9][0-9]"):
        with suppress(FileNotFoundError):
            nodes.update(node for node in bus.glob("[0-9][0-9][0-9]") if node.name != _CONTROLLER)
    return nodes


def _identified(nodes: Iterable[Path]) -> dict[Path, Thing]:
    found = {}
    for node in nodes:
        with suppress(OSError):  # It has gone again.
            found[node] = _identify(node)
    return found


def _identify(node: Path) -> Thing:
    minor = (int(node.parent.name) - 1) * _DEVICES_A_BUS + int(node.name) - 1
    folder = _root() / f"sys/dev/char/{_MAJOR}:{minor}"
    serial, maker, product = (_text(folder / one) for one in ("serial", "manufacturer", "product"))
    make = [(folder / one).read_text().strip() for one in ("idVendor", "idProduct")]
    # The device chooses its serial, and a * in a profile would match anything.
    serial = re.sub(r"[^0-9a-z._-]", "", serial.lower())
    name = product if product.startswith(maker) else f"{maker} {product}".strip()
    return Thing(Usb.prefix + ":".join(filter(None, [*make, serial])), name, True)


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="replace").strip()
    except FileNotFoundError:
        return ""
