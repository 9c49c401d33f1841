"""Hyprland's own notice of a lock, whichever program draws it."""

from ...collector import Collector
from ..connections.wayland import BOUND, bound_to

_INTERFACE = b"hyprland_lock_notifier_v1"
_GET_NOTIFICATION, _LOCKED = 1, 0


class LockNotify(Collector):
    name = "lock_notify"
    emits = ()
    remedy = "Upgrade Hyprland. Until then only the lockers that the guard knows by name are seen."

    async def collect(self) -> None:
        async with bound_to(_INTERFACE, "when it is locked") as compositor:
            notification = compositor.create(BOUND, _GET_NOTIFICATION)
            state_told = compositor.sync()
            while True:
                sender, event, _ = await compositor.receive()
                if (sender, event) == (notification, _LOCKED):
                    self.screen.report(self.name, True)
                elif sender == notification:
                    self.screen.end_lock()
                elif sender == state_told:
                    self.report(True, "every lock, from the compositor")

    def forget(self) -> None:
        self.screen.lose(self.name)
