"""What the guard and `guardctl shell` say to each other, after `AttachShell`."""

from .protocol import Message


class Notice(Message):
    """The shell must stop, show this and ask for the PIN; or, with None, may go on."""

    text: str | None


class ShellInput(Message): ...


class Tapped(ShellInput):
    monotonic: float


class Offered(ShellInput):
    """An empty PIN asks for a fingerprint instead."""

    pin: str
