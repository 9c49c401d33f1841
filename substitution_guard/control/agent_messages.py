"""What system mode's service and its agent say to each other, after `AttachAgent`."""

from ..engine.causes import Cause
from .icon import Choice, IconState
from .protocol import Json, Message

# From the service to the agent. One with a `number` is answered by `Done`.


class Order(Message): ...


class UseSettings(Order):
    settings: Json


class AskPin(Order):
    number: int
    cause: Cause
    choices: dict[str, str]


class KeyPressed(Order): ...


class PinChecked(Order):
    # None if the entry was no try.
    is_right: bool | None


class OfferFinger(Order):
    is_offered: bool


class ClosePrompt(Order):
    is_passed: bool


class LockScreen(Order):
    number: int
    again: bool = False
    is_retry: bool = False


class Notify(Order):
    summary: str
    body: str
    is_urgent: bool


class AskWhose(Order):
    number: int
    summary: str
    body: str


class Withdraw(Order):
    """What `AskWhose` asked has been answered."""


class Show(Order):
    state: IconState


class SoundAlarm(Order):
    action: str
    reason: str


class TellOutcome(Order):
    variables: dict[str, str]


# From the agent to the service, which trusts none of it.


class Report(Message): ...


class Focused(Report):
    app: str


class Located(Report):
    lat: float
    lon: float
    accuracy: float


class Locked(Report):
    is_locked: bool
    is_clean: bool
    is_doubted: bool = False


class Covered(Report):
    is_covered: bool


class Health(Report):
    collectors: dict[str, Json]


class Entered(Report):
    pin: str
    follows_text: bool = False


class Picked(Report):
    """The key of the choice that the open prompt now shows as taken."""

    choice: str


class Done(Report):
    number: int
    result: bool | str | None


class Chosen(Report):
    choice: Choice


class Leaving(Report):
    """The session is ending."""
