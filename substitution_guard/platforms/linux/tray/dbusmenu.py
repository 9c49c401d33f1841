"""The tray icon's menu, in the protocol com.canonical.dbusmenu."""

# dbus-fast takes D-Bus signatures as annotations.
# ruff: noqa: F722, F821
# mypy: disable-error-code="name-defined, valid-type, no-untyped-def"

from typing import Any

from dbus_fast import DBusError, ErrorType, PropertyAccess, Variant
from dbus_fast.service import dbus_property, method, signal

from ....control.icon import Choice
from .exported import Exported

ROOT, HEADING, DETAIL, SEPARATOR = range(4)
# A choice keeps its number, so a click on a menu that is out of date can mean nothing else.
_CHOICES = dict(enumerate(Choice, SEPARATOR + 1))


class DbusMenu(Exported):
    path = "/Menu"
    interface = "com.canonical.dbusmenu"
    _revision = 1

    def announce(self) -> None:
        self._revision += 1
        self.ItemsPropertiesUpdated()
        self.LayoutUpdated()

    @signal()
    def ItemsPropertiesUpdated(self) -> "a(ia{sv})a(ias)":
        """Some trays read an item's label only once, unless they are told of it."""
        return [self._group([HEADING, DETAIL]), []]

    @signal()
    def LayoutUpdated(self) -> "ui":
        return [self._revision, ROOT]

    @dbus_property(PropertyAccess.READ)
    def Version(self) -> "u":
        return 3

    @dbus_property(PropertyAccess.READ)
    def Status(self) -> "s":
        return "normal"

    @dbus_property(PropertyAccess.READ)
    def TextDirection(self) -> "s":
        return "ltr"

    @dbus_property(PropertyAccess.READ)
    def IconThemePath(self) -> "as":
        return []

    @method()
    def GetLayout(self, parent: "i", depth: "i", names: "as") -> "u(ia{sv}av)":
        items = self._items()
        if (own := items.pop(parent, None)) is None:
            raise DBusError(ErrorType.INVALID_ARGS, "no such item")
        below = items if parent == ROOT and depth else {}
        children = [Variant("(ia{sv}av)", [number, item, []]) for number, item in below.items()]
        return [self._revision, [parent, own, children]]

    @method()
    def GetGroupProperties(self, numbers: "ai", names: "as") -> "a(ia{sv})":
        return self._group(numbers)

    @method()
    def GetProperty(self, number: "i", name: "s") -> "v":
        if (value := self._items().get(number, {}).get(name)) is None:
            raise DBusError(ErrorType.INVALID_ARGS, "no such property")
        return value

    @method()
    def Event(self, number: "i", event: "s", data: "v", time: "u"):
        if event == "clicked":
            self.pick(_CHOICES.get(number, ""))

    @method()
    def EventGroup(self, events: "a(isvu)") -> "ai":
        for event in events:
            self.Event(*event)
        return []

    @method()
    def AboutToShow(self, number: "i") -> "b":
        return False

    @method()
    def AboutToShowGroup(self, numbers: "ai") -> "aiai":
        return [[], []]

    def _items(self) -> dict[int, dict[str, Variant]]:
        view, inert = self.view, {"enabled": Variant("b", False)}
        offered = {n: view.labels[one] for n, one in _CHOICES.items() if one in view.labels}
        return {
            ROOT: {"children-display": Variant("s", "submenu")},
            HEADING: {"label": Variant("s", view.heading), **inert},
            DETAIL: {"label": Variant("s", view.detail), **inert},
            **({SEPARATOR: {"type": Variant("s", "separator")}} if offered else {}),
            **{number: {"label": Variant("s", label)} for number, label in offered.items()},
        }

    def _group(self, numbers: list[int]) -> list[Any]:
        return [[n, item] for n, item in self._items().items() if n in numbers or not numbers]
