"""The tray icon's menu, in the protocol com.canonical.dbusmenu."""

from typing import Any

from dbus_fast import Variant

from ...icon import Choice
from .exported import Exported, Methods
from .view import View

ROOT, HEADING, DETAIL, SEPARATOR = range(4)
# A choice keeps its number, so a click on a menu that is out of date can mean nothing else.
_CHOICES = dict(enumerate(Choice, SEPARATOR + 1))
_NODE = "(ia{sv}av)"


class DbusMenu(Exported):
    path = "/Menu"
    interface = "com.canonical.dbusmenu"
    _revision = 1

    def properties(self) -> dict[str, Variant]:
        return {
            "Version": Variant("u", 3),
            "Status": Variant("s", "normal"),
            "TextDirection": Variant("s", "ltr"),
            "IconThemePath": Variant("as", []),
        }

    def methods(self) -> Methods:
        return {
            ("GetLayout", "iias"): (f"u{_NODE}", self._layout),
            ("GetGroupProperties", "aias"): ("a(ia{sv})", lambda ids, _: [self._group(ids)]),
            ("GetProperty", "is"): ("v", lambda number, name: [self._items()[number][name]]),
            ("Event", "isvu"): ("", self._event),
            ("EventGroup", "a(isvu)"): ("ai", self._events),
            ("AboutToShow", "i"): ("b", lambda _: [False]),
            ("AboutToShowGroup", "ai"): ("aiai", lambda _: [[], []]),
        }

    def show(self, view: View) -> None:
        super().show(view)
        self._revision += 1
        # Some trays read an item's label only once, unless they are told of it.
        self.signal("ItemsPropertiesUpdated", "a(ia{sv})a(ias)", self._group([HEADING, DETAIL]), [])
        self.signal("LayoutUpdated", "ui", self._revision, ROOT)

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

    def _layout(self, parent: int, depth: int, _: list[str]) -> list[Any]:
        items = self._items()
        own = items.pop(parent)
        below = items if parent == ROOT and depth else {}
        children = [Variant(_NODE, [number, item, []]) for number, item in below.items()]
        return [self._revision, [parent, own, children]]

    def _group(self, numbers: list[int]) -> list[Any]:
        return [[n, item] for n, item in self._items().items() if n in numbers or not numbers]

    def _event(self, number: int, event: str, *_: object) -> list[Any]:
        return self.pick(_CHOICES.get(number, "")) if event == "clicked" else []

    def _events(self, events: list[Any]) -> list[Any]:
        for event in events:
            self._event(*event)
        return [[]]
