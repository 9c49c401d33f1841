"""The reply to `status`."""

from typing import Any

from ... import __version__
from ...engine.alarm import Phase
from ...engine.belief import Lapse
from ...engine.engine import Engine
from ...engine.patterns import is_listed
from ...engine.policy import State
from ...engine.reports import describe_groups
from ..app import Daemon
from ..responder import BACKED_OFF

COVERED = "A window covers the screen, so input is not being read."
AWAY = "Another session is in front, so input is not being read."
NOT_LEARNING = (
    "A lock was asked for and not seen. In case this is a lock screen, nothing is being learnt."
)
EXEMPT = "An exempt application has the focus, so keys and pointer are not being judged."
LEARNING_PUPIL = "Whoever is here is being learnt as {}, and not judged. To stop: guardctl resume"


def describe(app: Daemon) -> dict[str, Any]:
    now, policy, guard, screen = (
        app.clock.steady(),
        app.policy,
        app.guard,
        app.platform.wiring.screen,
    )
    engine = guard.drill.engine if guard.drill and guard.is_drilling else policy.engine
    pause = (paused := guard.paused) and {"why": paused.why, "ends_in": paused.until - now}
    collectors = app.inputs.supervisor.health() | app.platform.other_collectors()
    lapse, t = guard.lapse, policy.present(now)
    notices = [
        app.responder.cannot_lock,
        policy.backs_off and BACKED_OFF,
        (pupil := engine.recogniser.pupil) and LEARNING_PUPIL.format(pupil),
        screen.is_covered and guard.state is not State.LOCKED and COVERED,
        screen.is_away and AWAY,
        policy.engine.learner.is_shut and policy.alarms.phase is Phase.IDLE and NOT_LEARNING,
        policy.is_exempt and EXEMPT,
        app.saver.fault,
        app.gate.fault,
        app.store.database.notice,
        app.recorder.history.database.notice,
        app.reloader.approval.notice,
        *app.platform.notices(),
    ]
    return {
        "state": guard.state,
        "version": __version__,
        "confidence": engine.belief.confidence(t),
        "verified": lapse is None,
        "who": engine.recogniser.who if lapse is None else None,
        "verification": _verification(engine, lapse, t),
        "fused": engine.judge.fused(t),
        "recent": list(app.recorder.recent),
        "profile": app.reloader.approval.source,
        "policy": app.platform.profile.policy.model_dump(),
        "thresholds": engine.thresholds._asdict(),
        "pin_set": app.gate.is_set,
        "pause": pause,
        "drill": guard.drill and guard.drill.describe(now),
        "groups": describe_groups(engine, t),
        "unused_groups": _unused_groups(app, engine),
        "platform": app.platform.describe(),
        "collectors": collectors,
        "blind": app.inputs.is_blind and not app.platform.has_other_input,
        "devices": _devices(app, collectors),
        "apps_seen": policy.engine.rules.apps_seen,
        "last_alarm": app.recorder.last_alarm,
        "notices": list(filter(None, notices)),
    }


def _verification(engine: Engine, lapse: Lapse | None, t: float) -> dict[str, Any]:
    belief = engine.belief
    can_ask = lapse is not None and engine.is_armed and engine.settings.respond
    return {
        "ended_by": lapse,
        "can_recognise": belief.can_recognise,
        "budget_left": belief.room(t, engine.thresholds) if can_ask else None,
    }


def _unused_groups(app: Daemon, engine: Engine) -> list[str]:
    """No collector feeds them and they have learnt nothing, as with a phone's on a desktop."""
    offered = app.inputs.supervisor.offered()
    return [
        name
        for name, voice in engine.voices.items()
        if offered.isdisjoint(voice.group.spec.kinds) and not voice.group.progress
    ]


def _devices(app: Daemon, collectors: dict[str, Any]) -> list[dict[str, Any]]:
    known = set(app.policy.engine.owner.devices())
    here = {name for health in collectors.values() for name in health.get("devices", ())}
    exempt = app.platform.profile.policy.exempt_devices
    return [
        {
            "name": name,
            "here": name in here,
            "known": name in known,
            "exempt": is_listed(name, exempt),
        }
        for name in sorted((known | here) - {""})
    ]
