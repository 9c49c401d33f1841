"""What the GNOME extension reads to draw the icon in the shell's panel, and calls for a choice."""

from .exported import Exported, Methods
from .view import View

NAME = "org.substitution_guard.Guard"


class Panel(Exported):
    path = "/org/substitution_guard/Indicator"
    interface = "org.substitution_guard.Indicator"

    def methods(self) -> Methods:
        return {("GetView", ""): ("sssa{ss}", self._fields), ("Choose", "s"): ("", self.pick)}

    def show(self, view: View) -> None:
        super().show(view)
        self.signal("Changed")

    def _fields(self) -> list[object]:
        *words, labels = self.view
        return [*words, {choice.value: label for choice, label in labels.items()}]
