"""The icon as a StatusNotifierItem, which Plasma, waybar and most other trays show."""

from dbus_fast import Variant

from ....storage.paths import APPLICATION
from ...prompt import TITLE
from .dbusmenu import DbusMenu
from .exported import Exported
from .icons import SIZES, pixels
from .view import View

_URGENT_ICONS = ("challenging", "trouble", "off")


class Item(Exported):
    """It has no Activate, which makes a tray open the menu on any click."""

    path = "/StatusNotifierItem"
    interface = "org.kde.StatusNotifierItem"

    def properties(self) -> dict[str, Variant]:
        view = self.view
        picture = Variant("a(iiay)", [[size, size, pixels(view.icon, size)] for size in SIZES])
        return {
            "Id": Variant("s", APPLICATION),
            "Title": Variant("s", TITLE),
            "Category": Variant("s", "SystemServices"),
            "Status": Variant("s", self._status),
            "IconName": Variant("s", ""),
            "IconPixmap": picture,
            "AttentionIconName": Variant("s", ""),
            "AttentionIconPixmap": picture,
            "ToolTip": Variant("(sa(iiay)ss)", ["", [], f"{TITLE}: {view.heading}", view.detail]),
            "ItemIsMenu": Variant("b", True),
            "Menu": Variant("o", DbusMenu.path),
        }

    def show(self, view: View) -> None:
        super().show(view)
        for news in ("NewIcon", "NewAttentionIcon", "NewToolTip"):
            self.signal(news)
        self.signal("NewStatus", "s", self._status)

    @property
    def _status(self) -> str:
        """Never Passive, which trays hide."""
        return "NeedsAttention" if self.view.icon in _URGENT_ICONS else "Active"
