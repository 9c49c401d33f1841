"""Which input shows that somebody is there, and what it costs while they are unproven."""

from ..events import Button, Event, Key, Scroll, Tap, Touch
from .belief import SHORTEST_PAUSE

# In log odds. After a full absence they add up to a prompt in 29 keys, or in about half a minute.
A_KEY, A_SECOND = 0.035, 0.03
# The time since the last use is reading, up to a pause. Before a key less of it is, since typing
# soon speaks for itself: in full it would treble the prompts of a day.
LONGEST_BEFORE_A_KEY = 3.0


class Use:
    """Motion alone is nobody: a desk is bumped, a sensor jitters, and jigglers are sold."""

    def __init__(self) -> None:
        self._held: int | None = None

    def cost(self, event: Event, since_last: float) -> float | None:
        """Return None unless the event is deliberate."""
        if type(event) is Key:
            # Auto-repeat is one press, since a book can hold a key down.
            is_press = event.down and event.code != self._held
            self._held = event.code if event.down else None
            if not is_press:
                return None
        elif type(event) is not Tap:
            is_click = type(event) is Button and event.down
            is_touch = type(event) is Touch and event.phase == "down"
            is_deliberate = is_click or is_touch or type(event) is Scroll
            return A_SECOND * min(max(since_last, 0), SHORTEST_PAUSE) if is_deliberate else None
        return max(A_KEY, A_SECOND * min(since_last, LONGEST_BEFORE_A_KEY))
