"""What the GNOME extension reads to draw the icon in the shell's panel, and calls for a choice."""

# dbus-fast takes D-Bus signatures as annotations.
# ruff: noqa: F722, F821
# mypy: disable-error-code="name-defined, valid-type, no-untyped-def"

from dbus_fast.service import method, signal

from .exported import Exported

GUARD_NAME = "org.substitution_guard.Guard"


class GnomeIndicator(Exported):
    path = "/org/substitution_guard/Indicator"
    interface = "org.substitution_guard.Indicator"

    @signal(name="Changed")
    def announce(self):
        pass

    @method()
    def GetView(self) -> "sssa{ss}":
        *words, labels = self.view
        return [*words, {choice.value: label for choice, label in labels.items()}]

    @method()
    def Choose(self, choice: "s"):
        self.pick(choice)
