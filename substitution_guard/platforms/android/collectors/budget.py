"""A battery budget: so many seconds, which come back over a day. Pure."""

DAY = 86_400.0


class BatteryBudget:
    def __init__(self, a_day: float, now: float) -> None:
        self._a_day = self._left = a_day
        self._counted_at = now

    def left(self, now: float) -> float:
        return min(self._a_day, self._left + self._a_day * (now - self._counted_at) / DAY)

    def spend(self, seconds: float, now: float) -> None:
        self._left, self._counted_at = self.left(now) - seconds, now
