"""The icon as a StatusNotifierItem, which Plasma, waybar and most other trays show."""

# dbus-fast takes D-Bus signatures as annotations.
# ruff: noqa: F722, F821
# mypy: disable-error-code="name-defined, valid-type, no-untyped-def"

from dbus_fast import PropertyAccess
from dbus_fast.service import dbus_property, signal

from ....storage.paths import APPLICATION
from ...prompt import TITLE
from .dbusmenu import DbusMenu
from .exported import Exported
from .icons import SIZES, pixels

_URGENT_ICONS = ("challenging", "trouble", "off")


class StatusNotifierItem(Exported):
    """It has no Activate, which makes a tray open the menu on any click."""

    path = "/StatusNotifierItem"
    interface = "org.kde.StatusNotifierItem"

    def announce(self) -> None:
        self.NewIcon()
        self.NewAttentionIcon()
        self.NewToolTip()
        self.NewStatus()

    @signal()
    def NewIcon(self):
        pass

    @signal()
    def NewAttentionIcon(self):
        pass

    @signal()
    def NewToolTip(self):
        pass

    @signal()
    def NewStatus(self) -> "s":
        return self.Status

    @dbus_property(PropertyAccess.READ)
    def Id(self) -> "s":
        return APPLICATION

    @dbus_property(PropertyAccess.READ)
    def Title(self) -> "s":
        return TITLE

    @dbus_property(PropertyAccess.READ)
    def Category(self) -> "s":
        return "SystemServices"

    @dbus_property(PropertyAccess.READ)
    def Status(self) -> "s":
        """Never Passive, which trays hide."""
        return "NeedsAttention" if self.view.icon in _URGENT_ICONS else "Active"

    @dbus_property(PropertyAccess.READ)
    def IconName(self) -> "s":
        return ""

    @dbus_property(PropertyAccess.READ)
    def IconPixmap(self) -> "a(iiay)":
        return [[size, size, pixels(self.view.icon, size)] for size in SIZES]

    @dbus_property(PropertyAccess.READ)
    def AttentionIconName(self) -> "s":
        return ""

    @dbus_property(PropertyAccess.READ)
    def AttentionIconPixmap(self) -> "a(iiay)":
        return self.IconPixmap

    @dbus_property(PropertyAccess.READ)
    def ToolTip(self) -> "(sa(iiay)ss)":
        return ["", [], f"{TITLE}: {self.view.heading}", self.view.detail]

    @dbus_property(PropertyAccess.READ)
    def ItemIsMenu(self) -> "b":
        return True

    @dbus_property(PropertyAccess.READ)
    def Menu(self) -> "o":
        return DbusMenu.path
