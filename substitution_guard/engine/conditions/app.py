"""Which application has the focus."""

from collections.abc import Sequence

from ...events import App
from ..patterns import is_listed
from .base import Condition, Facts


class AppInFront(Condition):
    key = "apps"
    kinds = (App,)
    _app: str | None = None

    def observe(self, event: App) -> None:
        self._app = event.id

    def holds(self, wanted: Sequence[str], facts: Facts) -> bool:
        return is_listed(self._app, wanted)
