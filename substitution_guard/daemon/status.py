"""The reply to `status`."""

from typing import Any

from .. import __version__
from ..engine.alarm import Phase
from ..engine.engine import Engine
from ..engine.patterns import is_listed
from ..engine.policy import State
from ..engine.reports import describe_groups
from ..engine.verification import Lapse
from ..platforms.host.clock import steady_time
from .guard import Guard
from .responder import BACKED_OFF
from .unseen_lock import NOT_LEARNING

COVERED = "A window covers the screen, so input is not being read."
AWAY = "Another session is in front, so input is not being read."
EXEMPT = "An exempt application has the focus, so keys and pointer are not being judged."


def describe(guard: Guard) -> dict[str, Any]:
    now, policy = steady_time(), guard.policy
    engine = guard.drill.engine if guard.drill and guard.is_drilling else policy.engine
    pause = (spell := guard.spell) and {"why": spell.why, "ends_in": spell.until - now}
    collectors = guard.supervisor.health() | guard.platform.other_collectors()
    lapse = guard.lapse
    notices = [
        guard.responder.cannot_lock,
        pause and pause["why"] == "back-off" and BACKED_OFF,
        guard.screen.is_covered and guard.state is not State.LOCKED and COVERED,
        guard.screen.is_away and AWAY,
        policy.engine.learner.is_shut and policy.alarms.phase is Phase.IDLE and NOT_LEARNING,
        engine.sitting.situation.is_exempt(engine.settings) and EXEMPT,
        guard.saver.fault,
        guard.gate.fault,
        guard.models.store.database.notice,
        guard.recorder.history.database.notice,
        guard.approval.notice,
        *guard.platform.notices(),
    ]
    return {
        "state": guard.state,
        "version": __version__,
        "confidence": engine.doubt.confidence,
        "verified": lapse is None,
        "verification": _verification(engine, lapse),
        "fused": engine.judge.fused,
        "recent": list(guard.recorder.recent),
        "profile": guard.approval.source,
        "policy": guard.profile.policy.model_dump(),
        "thresholds": engine.thresholds()._asdict(),
        "pin_set": guard.gate.is_set,
        "pause": pause,
        "drill": guard.drill and guard.drill.describe(now),
        "groups": describe_groups(engine, idle=now - guard.event_at),
        "unused_groups": _unused_groups(guard, engine),
        "platform": guard.platform.describe(),
        "collectors": collectors,
        "blind": guard.sight.is_blind and not guard.platform.has_other_input,
        "devices": _devices(guard, collectors),
        "last_alarm": guard.recorder.last_alarm,
        "notices": list(filter(None, notices)),
    }


def _verification(engine: Engine, lapse: Lapse | None) -> dict[str, Any]:
    budget = engine.sitting.verification.budget
    is_due = lapse not in (None, Lapse.DOUBT) and engine.door.is_binding
    return {
        "ended_by": lapse,
        "can_recognise": engine.judge.has_mature(least_rank=1),
        "budget_left": 1 - (budget.spent if budget else 0.0) if is_due else None,
    }


def _unused_groups(guard: Guard, engine: Engine) -> list[str]:
    """No collector feeds them and they have learnt nothing, as with a phone's on a desktop."""
    offered = guard.supervisor.offered()
    return [
        name
        for name, voice in engine.voices.items()
        if offered.isdisjoint(voice.group.spec.kinds) and not voice.group.progress
    ]


def _devices(guard: Guard, collectors: dict[str, Any]) -> list[dict[str, Any]]:
    known = set(guard.models.owner.devices())
    here = {name for health in collectors.values() for name in health.get("devices", ())}
    exempt = guard.profile.policy.exempt_devices
    return [
        {
            "name": name,
            "here": name in here,
            "known": name in known,
            "exempt": is_listed(name, exempt),
        }
        for name in sorted((known | here) - {""})
    ]
