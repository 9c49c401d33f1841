"""An object on the bus, from tables of its properties and methods."""

from collections.abc import Callable
from typing import Any, ClassVar

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from ...icon import Choice
from ..connections.bus import PROPERTIES
from .view import View

# By name and the signature of its arguments: the signature of its results, and what gives them.
Methods = dict[tuple[str, str], tuple[str, Callable[..., list[Any]]]]


class Exported:
    """dbus-fast's own classes take signatures as annotations, which no type checker can read."""

    path: ClassVar[str]
    interface: ClassVar[str]

    def __init__(self, bus: MessageBus, view: View, choose: Callable[[Choice], None]) -> None:
        self._bus, self._choose, self.view = bus, choose, view
        bus.add_message_handler(self._answer)

    def properties(self) -> dict[str, Variant]:
        return {}

    def methods(self) -> Methods:
        return {}

    def show(self, view: View) -> None:
        self.view = view

    def pick(self, choice: str) -> list[Any]:
        """A menu that was open during a change may name what is no longer offered."""
        if choice in self.view.labels:
            self._choose(Choice(choice))
        return []

    def signal(self, member: str, signature: str = "", *body: object) -> None:
        if self._bus.connected:
            self._bus.send(
                Message.new_signal(self.path, self.interface, member, signature, [*body])
            )

    def _answer(self, call: Message) -> Message | None:
        if call.message_type is not MessageType.METHOD_CALL or call.path != self.path:
            return None
        methods = self.methods() if call.interface == self.interface else {}
        if call.interface == PROPERTIES:
            methods = {
                ("Get", "ss"): ("v", lambda _, name: [self.properties()[name]]),
                ("GetAll", "s"): ("a{sv}", lambda _: [self.properties()]),
            }
        if (method := methods.get((call.member or "", call.signature))) is None:
            return None
        signature, answer = method
        try:
            return Message.new_method_return(call, signature, answer(*call.body))
        except KeyError:
            unknown = "org.freedesktop.DBus.Error.InvalidArgs"
            return Message.new_error(call, unknown, "no such property or item")
