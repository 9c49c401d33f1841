"""What the control socket can be asked, and which requests need the PIN."""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import structlog

from ..durations import spoken
from ..engine.alarm import Outcome
from ..engine.causes import ANSWERS, Cause, Kind
from ..errors import BadInput, GuardError
from ..events import Motion
from ..platforms.linux.lifecycle.units import system_guardctl
from ..storage.bundle import LARGEST, from_bundle, to_bundle
from ..storage.model_changes import change_models, undo_learning
from ..storage.model_check import check_models
from ..storage.pin import hash_pin
from ..storage.traces.reader import LONGEST_LINE
from .guard import LONGEST_PAUSE, Guard
from .sensor import Sensor
from .status import describe

log = structlog.get_logger()

LONGEST_DRILL = 1800.0
BODY_WITHIN = 30.0

CONFIRM_RESET = Cause(
    Kind.QUESTION,
    "Somebody asked to replace the guard's PIN. If it was you, enter the NEW one. If not, cancel.",
)

Reply = dict[str, Any]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Request:
    guard: Guard
    fields: dict[str, Any]
    reader: asyncio.StreamReader
    transport: asyncio.Transport
    # In system mode root needs no PIN: it can stop the service anyway.
    from_root: bool

    def field(self, name: str, kind: type[Value]) -> Value:
        value = self.fields.get(name)
        if kind is float and type(value) is int and abs(value) < 1e18:
            value = float(value)
        if type(value) is not kind:
            raise BadInput(f'expected "{name}" to be of type {kind.__name__}')
        return value

    def duration(self, longest: float) -> float:
        seconds = self.field("seconds", float)
        if not 1 <= seconds <= longest:
            raise BadInput(f"the duration must be from 1s to {spoken(longest)}")
        return seconds

    async def authorise(self) -> None:
        if self.from_root:
            return
        if not (self.guard.gate.is_set or self.guard.platform.trusts_session):
            raise GuardError("no PIN is set, so in system mode this needs sudo")
        pin = None if self.fields.get("pin") is None else self.field("pin", str)
        await asyncio.to_thread(self.guard.gate.require, pin, self.fields["command"])
        if pin is not None:
            log.info("approved with the PIN", request=self.fields["command"])


async def read_line(reader: asyncio.StreamReader) -> bytes:
    try:
        return await reader.readline()
    except ValueError:
        raise BadInput(f"a line is longer than {LONGEST_LINE:,} bytes") from None


async def _status(request: Request) -> Reply:
    await request.guard.look_at_profile()
    return describe(request.guard)


async def _feed(request: Request) -> Reply:
    return await Sensor(request.guard, request.reader, request.transport).serve()


async def _authorise(request: Request) -> Reply:
    await request.authorise()
    return {}


async def _pause(request: Request) -> Reply:
    seconds = request.duration(LONGEST_PAUSE)
    await request.authorise()
    request.guard.pause(seconds, is_lent=request.fields["command"] == "guest")
    return {}


async def _drill(request: Request) -> Reply:
    seconds = request.duration(LONGEST_DRILL)
    guard = request.guard
    feels_snatches = guard.profile.policy.challenge_snatch and Motion in guard.supervisor.offered()
    if not (guard.policy.engine.is_mature or feels_snatches):
        raise GuardError("the guard is still learning, so a drill would show nothing")
    await request.authorise()
    guard.pause(seconds, is_drill=True)
    return {}


async def _resume(request: Request) -> Reply:
    request.guard.resume()
    return describe(request.guard)


async def _lock(request: Request) -> Reply:
    return {"locked": await request.guard.responder.lock_now()}


async def _require(request: Request) -> Reply:
    guard = request.guard
    if (lapse := guard.lapse) is None:
        return {}
    why = f"the owner has not been verified since {lapse}"
    if not guard.profile.policy.respond:
        raise GuardError(f"{why}, and this profile never prompts")
    if not (guard.gate.is_set or guard.platform.asks_without_pin):
        raise GuardError(f"{why}, and no PIN is set to ask for: guardctl pin set")
    guard.policy.engine.catch_up(guard.engine_time)
    if not await guard.responder.challenge(Cause(Kind.UNVERIFIED, "a program asked for proof")):
        raise GuardError(f"{why}, and no challenge was passed")
    return {}


async def _answer(request: Request) -> Reply:
    guard, answer = request.guard, request.field("answer", str)
    if answer not in ANSWERS:
        raise BadInput(f'expected "answer" to be {" or ".join(ANSWERS)}')
    if (alarm := await guard.recorder.find_alarm(request.field("id", str))) is None:
        raise BadInput("no alarm has that ID; `guardctl history` lists them")
    prove = None if request.fields.get("prompt") else request.authorise
    await guard.aftermath.answer(alarm, answer, prove)
    return {}


async def _set_pin(request: Request) -> Reply:
    await request.authorise()
    new = None if request.fields.get("new") is None else request.field("new", str)
    hashed = None if new is None else await asyncio.to_thread(hash_pin, new)
    return await _change_pin(request.guard, hashed)


async def _reset_pin(request: Request) -> Reply:
    hashed = await asyncio.to_thread(hash_pin, request.field("new", str))
    platform = request.guard.platform
    if not (request.from_root or platform.trusts_session):
        raise GuardError(f"in system mode, run:\n  sudo {system_guardctl()} pin reset")
    # Else an intruder could leave a new PIN waiting for the owner's next unlock.
    try:
        async with asyncio.timeout(platform.proves_owner_within):
            is_owner = request.from_root or await platform.prove_owner()
    except TimeoutError:
        is_owner = False
    if not is_owner:
        raise GuardError("the system did not confirm the owner in time, so the PIN is unchanged")
    # The owner unlocks any lock. Only whoever chose the new PIN can say what it is.
    if request.guard.gate.is_set and not request.from_root:
        outcome = await request.guard.responder.question(CONFIRM_RESET, expected=hashed)
        if outcome is not Outcome.PASSED:
            request.guard.recorder.note("pin", how="reset refused")
            raise GuardError(f"the new PIN was not confirmed ({outcome}), so the PIN is unchanged")
    request.guard.notify("The guard's PIN was reset", "If that was not you: guardctl pin reset")
    return await _change_pin(request.guard, hashed, "reset")


async def _change_pin(guard: Guard, hashed: str | None, how: str = "set") -> Reply:
    await guard.look_at_profile()
    await guard.saver.save_facts()  # The PIN must find the profile that it is to protect.
    await asyncio.to_thread(guard.gate.change, hashed, how)
    guard.settle()
    return {}


async def _read_models(request: Request) -> Reply:
    guard = request.guard
    if not guard.platform.trusts_session:
        await request.authorise()
    await guard.saver.save()
    bundle = await asyncio.to_thread(lambda: to_bundle(guard.models.store.read()))
    return {"bundle": b64encode(bundle).decode()}


async def _write_models(request: Request) -> Reply:
    if not 0 < (size := request.field("size", int)) <= LARGEST:
        raise BadInput(f"the models must be at most {LARGEST >> 20} MB")
    await request.authorise()
    async with asyncio.timeout(BODY_WITHIN):
        bundle = await request.reader.readexactly(size)
    contents = await asyncio.to_thread(from_bundle, bundle)
    await asyncio.to_thread(check_models, contents)
    guard, why = request.guard, str(request.fields.get("why"))
    noted = await asyncio.to_thread(change_models, guard.models.store, contents, why)
    if noted is not None:
        guard.recorder.note(**noted)
    await guard.saver.save()
    return {"written": noted is not None}


async def _snapshots(request: Request) -> Reply:
    return {"times": await asyncio.to_thread(request.guard.models.snapshots.times)}


async def _undo(request: Request) -> Reply:
    guard, ago = request.guard, request.field("seconds", float)
    await request.authorise()
    noted = await asyncio.to_thread(undo_learning, guard.models.store, ago)
    guard.policy.engine.forget_unlearnt()
    guard.recorder.note(**noted)
    await guard.saver.save()
    return {"to": noted["to"]}


async def _profile(request: Request) -> Reply:
    guard = request.guard
    await guard.look_at_profile()
    return {"settings": guard.profile.model_dump(), "source": guard.approval.source}


async def _use_profile(request: Request) -> Reply:
    profile = await request.guard.approval.checked(request.field("settings", dict))
    source = request.field("source", str)[:1024]
    await request.authorise()
    request.guard.approval.approve(profile, source)
    await request.guard.look_at_profile()
    return {"is_saved": await request.guard.saver.save_facts()}


async def _history(request: Request) -> Reply:
    await request.guard.saver.save()
    snapshot, unsaved = await request.guard.recorder.everything()
    database = request.guard.recorder.history.database
    return {
        "snapshot": b64encode(snapshot).decode(),
        "unsaved": vars(unsaved),
        "fault": database.notice if database.is_unreadable else None,
    }


async def _erase_history(request: Request) -> Reply:
    await request.authorise()
    await request.guard.recorder.erase()
    await asyncio.to_thread(request.guard.models.store.database.erase_aside)
    request.guard.recorder.note("forget", groups=["everything"])
    return {}


async def _approve_stop(request: Request) -> Reply:
    await request.authorise()
    await request.guard.approve_stop()
    return {}


HANDLERS: dict[str, Callable[[Request], Awaitable[Reply]]] = {
    "status": _status,
    "feed": _feed,
    "authorise": _authorise,
    "pause": _pause,
    "guest": _pause,
    "answer": _answer,
    "snapshots": _snapshots,
    "undo": _undo,
    "drill": _drill,
    "resume": _resume,
    "lock": _lock,
    "require": _require,
    "set_pin": _set_pin,
    "reset_pin": _reset_pin,
    "read_models": _read_models,
    "write_models": _write_models,
    "profile": _profile,
    "use_profile": _use_profile,
    "history": _history,
    "erase_history": _erase_history,
    "approve_stop": _approve_stop,
}
