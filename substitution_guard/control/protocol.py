"""The requests on the control socket. Each message is a line of JSON, named by its class.

A connection opens with one `Request`, which carries `VERSION`, and ends with one reply, which
does too. Between the two, a connection may carry `agent_messages` or `shell_messages`. This file
is loaded by every `guardctl status`, so those are apart, as is pydantic's checking, in `decoding`.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar, dataclass_transform

# Raise it whenever a message or a result changes. Only `ApproveStop` must never change, since it
# is served whatever the version: else an upgraded `guardctl restart` could not end the old guard.
VERSION = 3

Result = TypeVar("Result")
Json = dict[str, Any]
Said = Literal["me", "not me"]
ModelChange = Literal["enroll", "relearn", "import", "forget", "trust"]


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class Message:
    command: ClassVar[str]
    __pydantic_config__: ClassVar[Json] = {"strict": True, "allow_inf_nan": False}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = cls.__doc__ or cls.__name__  # Else `dataclass` makes one up, slowly.
        # With no `repr`, no traceback can show a PIN.
        dataclass(cls, repr=False, eq=False)
        cls.command = re.sub(r"\B([A-Z])", r"_\1", cls.__name__).lower()

    def encode(self, **more: object) -> bytes:
        fields = {"command": self.command, **vars(self), **more}
        return f"{json.dumps(fields, ensure_ascii=False)}\n".encode(errors="replace")


class Request(Message, Generic[Result]):
    # Whether it weakens the guard, or shows what could, and so takes the PIN if one is set.
    needs_pin: ClassVar[bool] = False
    pin: str | None = field(default=None, kw_only=True)


# Requests that only a running guard serves.


class Status(Request[Json]): ...


class Feed(Request[dict[str, int]]):
    """A trace follows. The result counts the events that were read, and those ignored."""


class Pause(Request[None]):
    needs_pin = True
    seconds: float


class Guest(Pause): ...


class Drill(Pause): ...


class Resume(Request[Json]):
    """The result is the status."""


class Lock(Request[bool]): ...


class Require(Request[None]):
    # Ask, even if the owner is known to be there.
    is_fresh: bool = False


class Introduce(Request[None]):
    """Learn whoever is there as this trusted person."""

    needs_pin = True
    name: str


class Answer(Request[bool]):
    """The result is whether the guard still knew what the alarm's visit had taught."""

    id: str
    answer: Said
    # Any PIN that it takes is to be asked for at the guard's own prompt.
    prompt: bool = False


class ResetPin(Request[None]):
    new: str


class DescribeReader(Request[str | None]):
    """System mode's view of the fingerprint reader."""


class TryMotion(Request[float | str]):
    """The result is the rate of a phone's accelerometer, or why it has none."""


class EndApproval(Request[None]):
    """What `ApproveStop` was for is over."""


class AttachAgent(Request[None]):
    """From now on `Order`s go one way, and `Report`s the other."""


class AttachShell(Request[None]):
    """From now on `Notice`s go one way, and `ShellInput` the other."""


# Requests for what is stored. If no guard runs, a command carries them out itself.


class StoreRequest(Request[Result]): ...


class HasPin(StoreRequest[bool]): ...


class Authorise(StoreRequest[None]):
    needs_pin = True


class ApproveStop(StoreRequest[None]):
    """Let the service stop, within a minute, without locking the session."""

    needs_pin = True


class SetPin(StoreRequest[None]):
    needs_pin = True
    new: str | None


class ReadModels(StoreRequest[str]):
    """The result is a bundle, in base 64."""


class WriteModels(StoreRequest[bool]):
    """A bundle follows. It replaces every model, unless any was written since it was read."""

    needs_pin = True
    size: int
    why: ModelChange


class ListSnapshots(StoreRequest[list[int]]): ...


class ReadSnapshot(StoreRequest[tuple[int, str]]):
    """The result is the time of the latest that is this old, and its bundle in base 64."""

    needs_pin = True
    seconds: float


class Undo(StoreRequest[None]):
    needs_pin = True
    to: int


class ReadProfile(StoreRequest[Json]):
    """The result has the `settings` and the `source` of the one in force."""


class UseProfile(StoreRequest[Literal["stored", "running", "waiting", "unsaved"]]):
    needs_pin = True
    settings: Json
    source: str


class ReadHistory(StoreRequest[Json]):
    """The result has a `snapshot` in base 64, what is `unsaved`, and any `fault`."""

    # The `Stretch` of entries that it is to hold.
    most: int | None = None
    until: float | None = None


class EraseHistory(StoreRequest[None]):
    needs_pin = True
