"""What the objects that show the icon on the bus share."""

from collections.abc import Callable
from typing import ClassVar

from dbus_fast.service import ServiceInterface

from ....control.icon import Choice
from .view import View


class Exported(ServiceInterface):
    path: ClassVar[str]
    interface: ClassVar[str]

    def __init__(self, view: View, choose: Callable[[Choice], None]) -> None:
        super().__init__(self.interface)
        self.view, self._choose = view, choose

    def announce(self) -> None:
        """Send the signals that say that `view` has changed."""
        raise NotImplementedError

    def pick(self, choice: str) -> None:
        """A menu that was open during a change may name what is no longer offered."""
        if choice in self.view.labels:
            self._choose(Choice(choice))
