"""The daemon's parts, and how they are connected. Nothing happens here."""

from collections.abc import Callable
from dataclasses import dataclass

from ..control.approval import Approval
from ..control.operations import Operations
from ..engine.engine import Engine
from ..engine.policy import Policy
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..platforms.screen import Screen
from ..platforms.wiring import Wiring
from ..profile.models import Profile
from ..storage.history import History
from ..storage.paths import Home
from ..storage.pin_gate import PinGate
from ..storage.store import Store
from .alarm_log import AlarmLog
from .announcer import Announcer, log_failure
from .choices import Choices
from .claims import Claims
from .guard import GUEST, Guard
from .input_watch import InputWatch
from .menu import Menu
from .model_sync import ModelSync
from .prompter import Prompter
from .recorder import Recorder
from .reloader import Reloader
from .responder import Responder
from .saver import Saver
from .visit_log import VisitLog

MakePlatform = Callable[[Wiring, Profile], Platform]


@dataclass(frozen=True)
class Daemon:
    home: Home
    clock: Clock
    store: Store
    gate: PinGate
    operations: Operations
    platform: Platform
    inputs: InputWatch
    policy: Policy
    guard: Guard
    prompter: Prompter
    responder: Responder
    claims: Claims
    visits: VisitLog
    recorder: Recorder
    reloader: Reloader
    saver: Saver


def assemble(home: Home, profile_name: str | None, clock: Clock, make: MakePlatform) -> Daemon:
    # What is stored.
    damage: list[str] = []
    store, history = Store(home.store, damage.append), History(home.history, damage.append)
    if home.history.exists():
        store.note_if_deleted()
    recorder = Recorder(history, clock)
    gate = PinGate(store, recorder.note_from_thread, clock.moment)
    models, approval = ModelSync(store), Approval(home, profile_name, store, gate)
    operations = Operations(home, store, history, gate, recorder.note_from_thread)

    # The machine. It calls back only once its collectors run, and by then every part is made.
    screen = Screen(clock.steady)
    wiring = Wiring(
        home,
        screen,
        gate=gate,
        emit=lambda event: guard.take(event, is_live=True),
        is_mature=lambda group: policy.is_mature(group),
        check_pin=lambda entry, follows_text: prompter.check_pin(entry, follows_text),
        lock_if_guarding=lambda reason: guard.lock_if_guarding(reason),
        lock_if_owed=lambda: responder.lock_if_owed(),
        session_ended=lambda: policy.alarms.waive_lock(),
        lost_sight=lambda: guard.lost_sight(),
        announce=lambda summary, body: platform.announce(summary, body),
        choose=lambda choice: menu.choose(choice),
    )
    platform = make(wiring, approval.profile)
    inputs = InputWatch(platform, recorder)

    # From events to responses.
    policy = Policy(Engine(models.owner, platform.heeded_profile, True, log_failure))
    prompter, alarm_log = Prompter(policy, platform, gate), AlarmLog(platform, gate, recorder)
    choices = Choices(policy, clock)
    responder = Responder(policy, platform, prompter, choices, alarm_log, clock)
    guard = Guard(policy, platform, gate, prompter, responder, clock)

    # What follows them.
    reloader = Reloader(approval, models, policy, platform, inputs.supervisor, recorder)
    saver = Saver(store, guard, reloader, recorder, platform, damage, clock)
    visits = VisitLog(policy, alarm_log, clock)
    claims = Claims(policy, platform, gate, prompter, responder, alarm_log, visits, clock)
    menu = Menu(guard, platform, gate, prompter, responder, claims, inputs, recorder, clock)
    announcer = Announcer(guard, platform, recorder, clock)

    screen.on_lock, screen.on_unlock = responder.locked, responder.unlocked
    screen.listeners.append(guard.screen_changed)
    policy.engine.on_step, policy.engine.recogniser.on_news = recorder.step, announcer.tell
    policy.engine.visits.on_visit = visits.visited
    alarm_log.on_return = visits.on_return = claims.ask_whose
    responder.on_change = reloader.on_change = guard.changed
    reloader.on_other_models = alarm_log.forget_lessons
    choices.lend = lambda seconds: guard.pause(seconds, GUEST)
    inputs.on_change = menu.refresh
    guard.on_use = reloader.look_soon
    guard.listeners += [announcer.review, visits.review, menu.refresh, saver.review]

    return Daemon(
        *(home, clock, store, gate, operations, platform, inputs, policy, guard, prompter),
        *(responder, claims, visits, recorder, reloader, saver),
    )
