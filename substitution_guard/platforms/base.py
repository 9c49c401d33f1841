"""What the guard needs of a platform, and what it gives one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from ..control.icon import IconState
from ..control.protocol import Request
from ..engine.causes import Cause, Kind
from ..engine.inputs import wanted_kinds
from ..errors import BadInput
from ..profile.models import Profile, ResponseSettings
from .alarm_command import run_alarm_command, run_hook
from .collector import Collector
from .host.tasks import spawn
from .prompt import Choices, Prompt
from .wiring import Wiring


class Platform(ABC):
    name: ClassVar[str]
    # Whether the owner's account is believed when it speaks of unlocks and of the focus.
    trusts_session: ClassVar[bool] = True
    # Whether the owner can pass a challenge with no PIN set.
    asks_without_pin: ClassVar[bool] = False
    # Whether the alarm's command stands in for a lock, with a siren say, and so awaits a failure.
    sounds_only_on_failure: ClassVar[bool] = False
    # Whether having no working input is a fault, and not just a closed terminal.
    always_has_input: ClassVar[bool] = True
    proves_owner_within: ClassVar[float] = 60.0
    cannot_lock_title: ClassVar[str] = "The screen is not locked"
    cannot_lock_advice: ClassVar[str] = "Run `guardctl doctor`, or set response.lock_command."

    def __init__(self, wiring: Wiring, profile: Profile) -> None:
        self.wiring, self.profile = wiring, profile

    def use(self, profile: Profile) -> None:
        self.profile = profile

    @property
    def heeded_profile(self) -> Profile:
        """No application is exempt on the word of an account that is not believed."""
        return self.profile if self.trusts_session else self.profile.with_policy(exempt_apps=[])

    def wants(self, kind: type) -> bool:
        return kind in wanted_kinds(self.profile)

    @abstractmethod
    def make_collectors(self) -> list[Collector]:
        """Called at the start, and again when a new profile wants other signals."""

    @abstractmethod
    def prompt(self, cause: Cause, choices: Choices) -> Prompt: ...

    @abstractmethod
    async def lock(self, again: bool = False) -> bool:
        """Lock, report it to the screen, and return whether it took, perhaps after the unlock.

        With `again` the session claims to be locked already, and is not believed.
        """

    async def retry_lock(self) -> bool:
        """Lock, by no way that may have locked unseen the last time."""
        return await self.lock()

    @abstractmethod
    async def notify(self, summary: str, body: str, is_urgent: bool = False) -> None:
        """An urgent one passes Do Not Disturb."""

    @abstractmethod
    async def ask_whose(self, alarm_id: str, summary: str, body: str) -> str | None:
        """Notify, with a button for each of `ANSWERS`, and return the one pressed if it is told."""

    def withdraw_question(self) -> None:  # noqa: B027
        """Take that notice down, where cancelling `ask_whose` does not."""

    def announce(self, summary: str, body: str, is_urgent: bool = False) -> None:
        """Notify, without waiting."""
        spawn(self.notify(summary, body, is_urgent), is_vital=False)

    def settings_for(self, cause: Cause) -> ResponseSettings:
        """A finger is given without reading, so it answers no question."""
        settings = self.profile.response
        is_question = cause.kind is Kind.QUESTION
        return settings.model_copy(update={"fingerprint": False}) if is_question else settings

    def started(self, is_unit: bool) -> None:  # noqa: B027
        """From now on, being stopped or killed must be no way round the guard."""

    async def stopping(self, was_guarding: bool) -> None:  # noqa: B027
        """Lock, if nothing outside this process would."""

    async def display_resets(self) -> None:
        """Return once the display's server has ended this session, to serve the next."""
        await asyncio.Event().wait()

    def question_ended(self) -> None:  # noqa: B027
        """No lock will follow the prompt that has just closed."""

    def show(self, icon_state: IconState) -> None:  # noqa: B027
        """Put the state in an icon, whose menu calls `wiring.choose`."""

    async def tell_outcome(self, variables: Mapping[str, str]) -> None:
        if command := self.profile.response.outcome_command:
            await run_hook("outcome_command", command, variables)

    async def sound_alarm(self, action: str, reason: str) -> None:
        if command := self.profile.response.alarm_command:
            await run_alarm_command(command, action, reason)

    async def prove_owner(self) -> bool:
        """Have the system check its own password, for an owner who has forgotten the PIN."""
        screen = self.wiring.screen
        unlocks = asyncio.create_task(screen.unlocks_cleanly())
        try:
            return await self.lock() and await unlocks and not screen.is_doubted
        finally:
            unlocks.cancel()

    async def serve(
        self, request: Request[Any], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> object:
        """Serve a request that only some platforms know."""
        raise BadInput(f"a guard on this platform ({self.name}) does not serve {request.command}")

    def describe(self) -> dict[str, Any]:
        """Return what `status` shows of the platform."""
        return {"name": self.name}

    def notices(self) -> list[str]:
        return []

    @property
    def has_session(self) -> bool:
        """Whether there is anything to lock."""
        return True

    @property
    def may_be_locked_unseen(self) -> bool:
        """Whether the last attempt may have brought up a lock screen whose keys are read."""
        return False

    @property
    def has_other_input(self) -> bool:
        """Whether input comes by some way that is no collector."""
        return False

    def other_collectors(self) -> dict[str, dict[str, Any]]:
        """Return the health of collectors that run in another process."""
        return {}
