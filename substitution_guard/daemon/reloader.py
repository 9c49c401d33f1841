"""Puts a changed profile, and models that a command has stored, in force with no restart."""

import asyncio
import math
from collections.abc import Callable

from ..control.approval import Approval
from ..engine.alarm import Phase
from ..engine.inputs import wanted_kinds
from ..engine.policy import Policy
from ..platforms.base import Platform
from ..platforms.host.clock import follow_time_zone
from ..platforms.host.logs import log
from ..platforms.host.memory import return_freed_memory
from ..platforms.host.tasks import spawn
from ..platforms.supervisor import Supervisor
from ..profile.models import Profile
from .model_sync import ModelSync
from .recorder import Recorder

LOOK_EVERY = 5.0


class Reloader:
    def __init__(
        self,
        approval: Approval,
        models: ModelSync,
        policy: Policy,
        platform: Platform,
        supervisor: Supervisor,
        recorder: Recorder,
    ) -> None:
        self.approval, self._models, self._policy = approval, models, policy
        self._platform, self._supervisor, self._recorder = platform, supervisor, recorder
        self.on_change: Callable[[], None] = lambda: None
        self.on_other_models: Callable[[], None] = lambda: None
        self.models_changed = asyncio.Event()
        self._reading = asyncio.Lock()
        self._looked_at = -math.inf
        self._logged: str | None = None

    @property
    def has_learnt(self) -> bool:
        return bool(self._policy.engine.learner.changed)

    def look_soon(self, now: float) -> None:
        """Called only while there is input, so that an idle guard never wakes."""
        if now - self._looked_at > LOOK_EVERY:
            self._looked_at = now
            follow_time_zone()
            return_freed_memory()  # The start, and each refit, leave megabytes behind.
            spawn(self.look_at_profile())

    async def look_at_profile(self) -> None:
        """Put the approved profile in force, unless an alarm or a lock is under way."""
        approval = self.approval
        async with self._reading:
            if approval.has_file_changed:
                await asyncio.to_thread(approval.read_file)
                self.on_change()
        if approval.notice and approval.notice != self._logged:
            log.warning("the profile's file is not in force", why=approval.notice)
        self._logged = approval.notice
        old, new = self._platform.profile, approval.profile
        if new == old or self._policy.alarms.phase is not Phase.IDLE:
            return
        self._platform.use(new)
        self._renew_engine()
        log.info("profile applied", source=approval.source)
        self._recorder.note("profile", source=approval.source, changed=old.differences(new))
        if _collected(old) != _collected(new):
            await self._supervisor.replace(self._platform.make_collectors())

    async def sync_models(self) -> None:
        """Save what has been learnt, and take up what commands have stored."""
        if await self._models.sync(self._policy.engine.learner.changed):
            self.on_other_models()
            self._renew_engine()
        self.models_changed.set()

    def _renew_engine(self) -> None:
        self._policy.take_up(self._models.owner, self._platform.heeded_profile)
        self.models_changed.set()
        self.on_change()


def _collected(profile: Profile) -> tuple[object, ...]:
    """Return all that decides which collectors run, and what they report."""
    lists = profile.policy.companions, profile.policy.tethers
    return profile.weights().keys(), wanted_kinds(profile), profile.collectors, lists
