"""The running guard: it passes events to the policy, and keeps its parts in step."""

import asyncio
import time
from collections.abc import Callable

import structlog

from .. import __version__
from ..engine.alarm import Action, Phase
from ..engine.causes import Cause, Kind
from ..engine.drill import Drill
from ..engine.engine import Engine, Update
from ..engine.learning import TRUSTED_DOUBT
from ..engine.policy import Policy, State
from ..engine.verification import Lapse
from ..events import App, Companion, Event, Key, Tap, is_keystroke
from ..platforms.base import Platform
from ..platforms.host.clock import follow_time_zone, steady_time
from ..platforms.host.memory import return_freed_memory
from ..platforms.host.tasks import spawn
from ..platforms.screen import Screen
from ..platforms.wiring import Wiring
from ..profile.models import Profile
from ..storage.checkpoint import Checkpoint, boot_id
from ..storage.history import UNRECOGNISED, History
from ..storage.paths import Home
from ..storage.pin_gate import PinGate
from ..storage.store import Store
from .aftermath import Aftermath
from .menu import Menu
from .model_sync import ModelSync
from .profile_approval import Approval
from .recorder import Recorder
from .responder import Responder
from .saver import Saver
from .sight import Sight
from .spells import BACK_OFF, DRILL, GUEST, PAUSE, Spell, Spells
from .trainer import keep_trained

log = structlog.get_logger()

# An event older than this is a recording, not somebody at the keyboard.
LIVE_WITHIN = 3.0
LONGEST_PAUSE = 86_400.0
# The profile's file is looked at only while there is input, so that an idle guard never wakes.
LOOK_AT_PROFILE_EVERY = 5.0

STOPPED_IN_ALARM = Cause(Kind.TAMPERING, "the guard was stopped during an alarm")
BLIND = "No keys or pointer reach it, so nobody is being judged. For the fix: guardctl doctor"
NOW_GUARDING = "It has learnt enough to tell you from someone else. See: guardctl status"


class Guard:
    def __init__(
        self,
        home: Home,
        profile_name: str | None,
        make_platform: Callable[[Wiring, Profile], Platform],
    ) -> None:
        damage: list[str] = []
        store = Store(home.store, damage.append)
        self.recorder = Recorder(History(home.history, damage.append))
        self._loop = asyncio.get_running_loop()
        self.models, self.gate = ModelSync(store), PinGate(store, self._note_from_thread)
        self.saver = Saver(store, self.sync, damage, self.notify)
        self.approval = Approval(home, profile_name, store, self.gate, self.saver)
        self.screen = Screen()
        self.screen.listeners.append(self.interrupt)
        self.menu = Menu(self)
        self.sight = Sight(self.recorder, self._tell_blind, self.menu.refresh)
        self.supervisor = self.sight.supervisor
        self.spells = Spells(self.recorder, self.settle, self._spell_ended)
        self.drill: Drill | None = None

        self.profile = self.approval.profile
        wiring = Wiring(
            home,
            self.screen,
            self.take,
            self.interrupt,
            self._check_pin,
            self._lock,
            self._lock_if_owed,
            self._session_ended,
            self.gate,
            choose=self.menu.choose,
            is_mature=self._is_mature,
            is_at_ease=self.is_at_ease,
        )
        self.platform = make_platform(wiring, self.profile)
        self.policy = Policy(
            Engine(self.models.owner, self._heeded_profile(), True, self._group_failed)
        )
        self.alarms = self.policy.alarms
        self._verification = self.policy.engine.sitting.verification
        self.policy.engine.on_miss = self._missed
        self.policy.engine.has_pin = self.gate.is_set
        self.policy.on_update = self._scored
        self.sight.tells = self.platform.always_has_input
        self.responder = Responder(
            self.policy, self.platform, self.gate, self.recorder, self.settle
        )
        self.aftermath = Aftermath(
            self.policy, self.platform, self.gate, self.recorder, self.responder
        )

        self.event_at = self._looked_at = steady_time()
        self._state, self._settled = self.state, self._progress()
        self._models_changed = asyncio.Event()
        self._stop_approved_at = 0.0
        self._inherited = Checkpoint.read(store)
        self._faults: set[tuple[str, type]] = set()

    async def start(self) -> None:
        inherited = self._inherited
        self.recorder.note("start", version=__version__, profile=self.approval.source)
        # Starting proves nothing, and refills nothing.
        self.policy.engine.leave(Lapse.START)
        if inherited.is_recent:
            self.policy.engine.inherit(inherited.doubts)
        if inherited.is_recent and inherited.boot == boot_id():  # Else somebody has logged in.
            self._verification.inherit(inherited.spent, inherited.is_alone)
        if 0 < (left := inherited.paused_until - time.time()) <= LONGEST_PAUSE:
            self.pause(left, inherited.is_lent)
        await self.supervisor.replace(self.platform.make_collectors())
        if inherited.is_recent and inherited.alarm_is_open:
            self.responder.perform(self.alarms.demand(Action.LOCK, STOPPED_IN_ALARM, steady_time()))
        elif inherited.owes_lock and inherited.boot == boot_id() and self.profile.policy.respond:
            self.alarms.inherit_lock(STOPPED_IN_ALARM, steady_time())
            self.responder.owed.review()
        spawn(self.saver.keep_saved())
        spawn(self.saver.keep_facts())
        spawn(self.saver.keep_news(self.recorder.has_news, self._save_history))
        spawn(keep_trained(self.policy.engine, self._models_changed))
        self.sight.review()
        self.saver.save_soon()  # The history may have aged.
        self.settle()

    @property
    def state(self) -> State:
        return self.policy.state(steady_time())

    @property
    def is_drilling(self) -> bool:
        return self.drill is not None and steady_time() < self.drill.ends_at

    @property
    def spell(self) -> Spell | None:
        alarms, now = self.alarms, steady_time()
        if now < alarms.paused_until:
            why = DRILL if self.is_drilling else GUEST if alarms.is_lent else PAUSE
            return Spell(why, alarms.paused_until)
        return Spell(BACK_OFF, alarms.backs_off_until) if now < alarms.backs_off_until else None

    @property
    def lapse(self) -> Lapse | None:
        """Why the owner is not verified just now, or None if they are."""
        return self.policy.lapse(self.engine_time)

    @property
    def engine_time(self) -> float:
        """The present on the events' clock, which a sensor may have set to anything."""
        return self.policy.engine.now + steady_time() - max(self.event_at, self.responder.proved_at)

    def take(self, event: Event) -> bool:
        """Return whether the event was read."""
        now = steady_time()
        if not self._reads(event):
            self._pass_over(event)
            return False
        self.event_at = now
        if self.policy.engine.learner.is_shut:
            self.responder.unseen.follow(event)
        if self.alarms.alarm is not None:
            self.responder.owed.used()
        if effects := self.policy.observe(event, now):
            self.responder.perform(effects)
        elif now < self.alarms.paused_until:
            if self.drill is None or now >= self.drill.ends_at:
                return False
            self.drill.observe(event)
            self.spells.saw(self.drill.lowest)
        elif self._settled != (progress := self._progress()):
            self._settled = progress
            self.settle()
        if now - self._looked_at > LOOK_AT_PROFILE_EVERY:
            self._looked_at = now
            follow_time_zone()
            return_freed_memory()  # A refit leaves 2 MB behind.
            spawn(self.look_at_profile())
        return True

    def is_at_ease(self) -> bool:
        """Whether input may be read a moment late.

        Not under a lock or a prompt, or the end of a password could be taken for typing.
        """
        screen, engine = self.screen, self.policy.engine
        may_be_locked = screen.is_covered or screen.is_locked or engine.learner.is_shut
        is_secret = self.responder.prompt is not None or may_be_locked
        is_judging = self.alarms.reads(steady_time()) and not (is_secret or screen.is_away)
        return is_judging and engine.is_at_ease

    def interrupt(self) -> None:
        self.policy.engine.interrupt()

    def pause(self, seconds: float, is_lent: bool = False, is_drill: bool = False) -> None:
        until = steady_time() + seconds
        self.policy.pause(until, is_lent)
        owner, has_pin = self.models.owner, self.gate.is_set
        self.drill = Drill(owner, self.profile, until, has_pin) if is_drill else None
        self.settle()

    def resume(self) -> None:
        if self.drill is not None:
            self.drill.ends_at = min(self.drill.ends_at, steady_time())
        self.alarms.resume()
        self.settle()

    async def approve_stop(self) -> None:
        self._stop_approved_at = time.time()
        self.settle()
        await self.saver.save_facts()

    async def look_at_profile(self) -> None:
        """Put the approved profile in force, unless an alarm or a lock is under way."""
        await self.approval.look_at_file()
        old, new = self.profile, self.approval.profile
        if new == old or self.alarms.phase is not Phase.IDLE:
            return
        self.profile = new
        self.platform.use(new)
        self._renew_engine()
        log.info("profile applied", source=self.approval.source)
        self.recorder.note("profile", source=self.approval.source, changed=old.differences(new))
        if _collected(old) != _collected(new):
            await self.supervisor.replace(self.platform.make_collectors())

    async def sync(self) -> None:
        """Save what has been learnt and scored, and take up what commands have stored."""
        try:
            if await self.models.sync(self.policy.engine.learner.changed):
                self._renew_engine()
            self._models_changed.set()
        finally:  # The history is another file, and at a stop this is an alarm's last chance.
            await self._save_history()

    def settle(self) -> None:
        """Announce a new state, and see that whatever has changed gets saved."""
        self._announce()
        self.menu.refresh()
        self.spells.review(self.spell, steady_time())
        engine = self.policy.engine
        self.policy.engine.has_pin = self.gate.is_set
        # The owner's ordinary ups and downs are not worth a write.
        doubts = engine.doubts() if engine.doubt.total >= TRUSTED_DOUBT else {}
        is_armed = engine.settings.respond and (engine.is_mature or bool(engine.settings.tethers))
        paused_for = self.alarms.paused_until - steady_time()
        self.saver.note(
            Checkpoint(
                is_guarding=is_armed and not self.screen.is_locked,
                alarm_is_open=self.alarms.is_open,
                owes_lock=self.alarms.owes_lock,
                doubts={name: round(2 * doubt) / 2 for name, doubt in doubts.items()},
                paused_until=round(time.time() + paused_for) if paused_for > 0 else 0.0,
                is_lent=self.alarms.is_lent and paused_for > 0,
                stop_approved_at=self._stop_approved_at,
                spent=self._verification.spent_roughly if engine.door.is_binding else 0.0,
                is_alone=self._verification.is_alone,
            )
        )

    def notify(self, summary: str, body: str, is_urgent: bool = False) -> None:
        spawn(self.platform.notify(summary, body, is_urgent))

    def _progress(self) -> tuple[object, ...]:
        verification = self._verification
        spent = verification.budget and verification.spent_roughly
        return self.policy.engine.samples, spent, verification.lapse

    async def _save_history(self) -> None:
        await self.recorder.save(self.profile.history.keep)

    def _note_from_thread(self, event: str, **fields: object) -> None:
        self._loop.call_soon_threadsafe(lambda: self.recorder.note(event, **fields))

    def _scored(self, update: Update) -> None:
        self.recorder.scored(update)
        self.spells.saw(update.confidence)

    def _spell_ended(self, spell: Spell) -> None:
        if spell.why == GUEST:
            self.notify("The guest's time is over", "The guard is judging again.")

    def _tell_blind(self) -> None:
        self.notify("The guard is blind", BLIND, is_urgent=True)

    def _missed(self) -> None:
        self.recorder.mark(UNRECOGNISED, self.policy.engine.doubt.confidence)

    def _announce(self) -> None:
        if self.policy.engine.learner.changed or self.recorder.has_unsaved:
            self.saver.save_soon()
        was, self._state = self._state, self.state
        if self._state is was:
            return
        log.info("state", now=self._state.value, was=was.value)
        if (was, self._state) == (State.LEARNING, State.GUARDING):
            self.notify("Guarding has started", NOW_GUARDING)

    def _reads(self, event: Event) -> bool:
        screen = self.screen
        if type(event) is Companion:  # Whatever is on the screen, the session is open behind it.
            return not (screen.is_locked or screen.is_asleep) and self.platform.has_session
        if self.responder.prompt is not None and isinstance(event, Key | Tap | App):
            return False
        return self.alarms.phase is Phase.IDLE and not (screen.is_covered or screen.is_away)

    def _pass_over(self, event: Event) -> None:
        self.policy.engine.sitting.situation.follow(event)
        if abs(time.time() - event.t) < LIVE_WITHIN:
            if is_keystroke(event):
                self.responder.key_unread()
            elif type(event) is App and self.responder.prompt is not None:
                self.responder.prompt.focus_moved(event.id)

    def _lock(self, reason: str) -> bool:
        if not self.saver.checkpoint.stop_must_lock:
            return False
        effects = self.alarms.demand(Action.LOCK, Cause(Kind.TAMPERING, reason), steady_time())
        self.responder.perform(effects)
        return bool(effects)

    def _lock_if_owed(self) -> None:
        self.responder.perform(self.alarms.pay_lock(steady_time()))

    def _session_ended(self) -> None:
        self.alarms.waive_lock()

    def _is_mature(self, group: str) -> bool:
        voice = self.policy.engine.voices.get(group)
        return voice is not None and voice.group.progress >= 1

    async def _check_pin(self, entry: str) -> bool:
        return await self.responder.check_pin(entry)

    def _heeded_profile(self) -> Profile:
        return (
            self.profile
            if self.platform.trusts_session
            else self.profile.with_policy(exempt_apps=[])
        )

    def _renew_engine(self) -> None:
        self.policy.take_up(self.models.owner, self._heeded_profile())
        self._models_changed.set()
        self.settle()

    def _group_failed(self, group: str, error: Exception) -> None:
        if (group, type(error)) not in self._faults:
            self._faults.add((group, type(error)))
            log.error("a classifier failed", group=group, error=type(error).__name__)


def _collected(profile: Profile) -> tuple[object, ...]:
    """Return all that decides which collectors run, and what they report."""
    lists = profile.policy.companions, profile.policy.tethers
    return profile.weights().keys(), profile.wanted_kinds(), profile.collectors, lists
