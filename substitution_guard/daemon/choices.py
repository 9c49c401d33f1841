"""What the owner can say with the PIN at an alarm's prompt, and what comes of each."""

from collections.abc import Callable

from ..control.icon import MINUTES, Choice
from ..engine.causes import INJECTION, ME, Cause
from ..engine.patterns import is_listed
from ..engine.policy import Policy
from ..platforms.host.clock import Clock

LEND, ALLOW, PERSON = "guest", "allow", "person: "
LENT_MINUTES = MINUTES[Choice.GUEST]


def hands_over(choice: str | None) -> bool:
    """Whether it says that somebody else is at the controls."""
    return choice not in (None, ME, ALLOW)


class Choices:
    def __init__(self, policy: Policy, clock: Clock) -> None:
        self._policy, self._clock = policy, clock
        # Called with the seconds.
        self.lend: Callable[[float], None] = lambda _: None

    def offered(self, cause: Cause) -> dict[str, str]:
        """Return each one's label by its key. The first is taken unless another is chosen."""
        if self._clock.steady() < self._policy.alarms.paused_until:
            return {}  # The PIN then only opens what it was asked for.
        usual = {ME: "It's me", LEND: f"Lend it for {LENT_MINUTES} minutes"}
        people = self._policy.engine.owner.people
        usual |= {PERSON + name: f"It's {name}" for name, one in people.items() if not one.days}
        allow = {ALLOW: "Allow this device until I leave"}
        # The owner has said that an exempt device types by itself. Any other may be an attack.
        if is_listed(cause.device or None, self._policy.engine.settings.exempt_devices):
            return allow | usual
        return usual | allow if cause.device and cause.reason == INJECTION.reason else usual

    def prepare(self, choice: str) -> None:
        """The PIN is about to vouch for what led to the alarm, which may not be the owner's."""
        if choice != ME:
            self._policy.engine.set_aside()

    def take(self, choice: str, cause: Cause) -> None:
        """The PIN has ended the alarm."""
        if choice == LEND:
            self.lend(60 * LENT_MINUTES)
        elif (name := choice.removeprefix(PERSON)) != choice:
            if name in self._policy.engine.owner.people:  # Unless they were removed meanwhile.
                self._policy.engine.introduce(name, self._policy.present(self._clock.steady()))
        elif choice == ALLOW:
            self._policy.engine.exemptions.allowed.add(cause.device)
