"""Whether anybody is at the controls, and how much they have done there."""

import math

from ..events import Activity, Event, Key, Move, Tap

# Motion that has lasted less than the first is a bump. Stillness for the second ends a motion.
BUMP_LASTS = 1.0
MOTION_ENDS_AFTER = 2.0

# What somebody who is not verified may do before they must have been recognised: either of these.
BUDGET_KEYS = 20
BUDGET_SECONDS = 48.0
# Reading between two inputs is use, up to this long.
LONGEST_LOOK = 15.0
# A change of focus or a command, in seconds.
ACTIVITY_COSTS = 3.0


class Presence:
    def __init__(self) -> None:
        # Of the last deliberate input, and of the last proof. None until there is a clock.
        self.input_at: float | None = None
        self.proved_at = -math.inf
        self._moving_since = self._moved_at = -math.inf
        # An absence has been noticed, and no input has ended it.
        self.has_left = False
        self._held: int | None = None

    def idle_for(self, t: float) -> float:
        return 0.0 if self.input_at is None else max(0.0, t - max(self.input_at, self.proved_at))

    def cost(self, event: Event) -> tuple[int, float]:
        """Return the keys and the seconds that this use would add. Ask before it is taken."""
        if isinstance(event, Activity):
            return 0, ACTIVITY_COSTS
        # Auto-repeat is one press.
        is_press = type(event) is Key and event.down and event.code != self._held
        seconds = 0.0 if self.has_left else min(self.idle_for(event.t), LONGEST_LOOK)
        return is_press or type(event) is Tap, seconds

    def take(self, event: Event) -> bool:
        """Return whether this use is deliberate."""
        t = event.t
        if type(event) is Key:
            self._held = event.code if event.down else None
        elif type(event) is Move:
            if t - self._moved_at > MOTION_ENDS_AFTER:
                self._moving_since = t
            self._moved_at = t
            if t - self._moving_since < BUMP_LASTS:
                return False
        elif isinstance(event, Activity):  # Programs do these too, with nobody there.
            return True
        self.input_at, self.has_left = t, False
        return True


class Budget:
    """Only a proof or being recognised refills it."""

    def __init__(self, spent: float = 0.0) -> None:
        self.keys, self.seconds = spent * BUDGET_KEYS, spent * BUDGET_SECONDS

    @property
    def spent(self) -> float:
        return min(1.0, max(self.keys / BUDGET_KEYS, self.seconds / BUDGET_SECONDS))
