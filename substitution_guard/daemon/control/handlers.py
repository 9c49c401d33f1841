"""What the guard does for each request."""

import asyncio
from dataclasses import dataclass
from typing import Any

from ...control import protocol
from ...durations import spoken
from ...engine.alarm import Outcome
from ...engine.causes import Cause, Kind
from ...errors import BadInput, GuardError
from ...events import Motion
from ...platforms.host.logs import log
from ...platforms.linux.lifecycle.units import system_guardctl
from ...profile.files import profile_from_dump
from ...storage.bundle import LARGEST, from_bundle
from ...storage.model_check import check_models
from ...storage.pin import check_pin_form, hash_pin
from ..app import Daemon
from ..guard import DRILL, LONGEST_PAUSE
from .sensor import Sensor
from .status import describe

LONGEST_DRILL = 1800.0
LONGEST_SOURCE = 1024
BODY_WITHIN = 30.0
CONFIRM_RESET = Cause(
    Kind.QUESTION,
    "Somebody asked to replace the guard's PIN. If it was you, enter the NEW one. If not, cancel.",
)


@dataclass(frozen=True)
class Connection:
    app: Daemon
    request: protocol.Request[Any]
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    # In system mode root needs no PIN: it can stop the service anyway.
    is_root: bool

    async def serve(self) -> object:  # noqa: C901 (one case for each request)
        app, request = self.app, self.request
        self._check()
        is_hidden = type(request) is protocol.ReadModels and not app.platform.trusts_session
        if request.needs_pin or is_hidden:
            await self._authorise()
        match request:
            case protocol.Status():
                await app.reloader.look_at_profile()
                return describe(app)
            case protocol.Feed():
                return await Sensor(app, self.reader, self.writer).serve()
            case protocol.Pause(seconds):
                app.guard.pause(seconds, why=request.command)
            case protocol.Resume():
                app.guard.resume()
                return describe(app)
            case protocol.EndApproval():
                app.guard.approve_stop(is_approved=False)
                await app.saver.save_facts()
            case protocol.Lock():
                return await app.responder.lock_now()
            case protocol.Require(is_fresh):
                await self._require(is_fresh)
            case protocol.Introduce(name):
                app.guard.introduce(name)
            case protocol.Answer(alarm_id, answer, prompt):
                prove = None if prompt else self._authorise
                return await app.claims.answer(alarm_id, answer, prove)
            case protocol.ResetPin(new):
                await self._reset_pin(new)
            case protocol.StoreRequest():
                return await self._serve_stored(request)
            case _:
                return await app.platform.serve(request, self.reader, self.writer)
        return None

    def _check(self) -> None:
        """Refuse what is bound to fail before the PIN is asked for."""
        app, request = self.app, self.request
        if isinstance(request, protocol.Pause):
            longest = LONGEST_DRILL if request.command == DRILL else LONGEST_PAUSE
            if not 1 <= request.seconds <= longest:
                raise BadInput(f"the duration must be from 1s to {spoken(longest)}")
        if isinstance(request, protocol.Drill) and not app.policy.engine.is_mature:
            feels_motion = Motion in app.inputs.supervisor.offered()
            if not (feels_motion and app.platform.profile.policy.challenge_snatch):
                raise GuardError("the guard is still learning, so a drill would show nothing")
        if isinstance(request, protocol.WriteModels) and not 0 < request.size <= LARGEST:
            raise BadInput(f"the models must be at most {LARGEST >> 20} MB")

    async def _authorise(self) -> None:
        if self.is_root:
            return
        if not (self.app.gate.is_set or self.app.platform.trusts_session):
            raise GuardError("no PIN is set, so in system mode this needs sudo")
        await asyncio.to_thread(self.app.gate.require, self.request.pin, self.request.command)
        if self.request.pin is not None:
            log.info("approved with the PIN", request=self.request.command)

    async def _serve_stored(self, request: protocol.StoreRequest[Any]) -> object:
        """Do as a command would with no guard, and keep what the guard holds in step."""
        app, approval = self.app, self.app.reloader.approval
        match request:
            case protocol.ApproveStop():
                app.guard.approve_stop()
                await app.saver.save_facts()
                return None
            case protocol.ReadProfile():
                await app.reloader.look_at_profile()
                settings = app.platform.profile.model_dump()
                return {"settings": settings, "source": approval.source}
            case protocol.UseProfile(settings, source):
                approval.approve(profile_from_dump(settings), source[:LONGEST_SOURCE])
                await app.reloader.look_at_profile()
                fate = "running" if app.platform.profile == approval.profile else "waiting"
                return fate if await app.saver.save_facts() else "unsaved"
            case protocol.ReadHistory():
                app.visits.close_if_over()
                await app.saver.save()
                async with app.recorder.busy:
                    return await self._perform(request) | {"unsaved": app.recorder.unsaved()}
            case protocol.EraseHistory():
                async with app.recorder.busy:
                    app.recorder.clear()
                    app.visits.untold.clear()
                    return await self._perform(request)
            case protocol.ReadModels() | protocol.Undo():
                await app.saver.save()
            case protocol.SetPin():
                await app.reloader.look_at_profile()  # What the PIN is to protect.
        body = await self._models(request.size) if type(request) is protocol.WriteModels else b""
        result = await self._perform(request, body)
        if isinstance(request, protocol.Undo) or getattr(request, "why", "") in (
            "forget",
            "relearn",
        ):
            app.policy.engine.forget_unlearnt()
        if isinstance(request, protocol.SetPin | protocol.WriteModels | protocol.Undo):
            app.guard.changed()
            await app.saver.save()
        return result

    async def _perform(self, request: protocol.StoreRequest[Any], body: bytes = b"") -> Any:
        return await asyncio.to_thread(self.app.operations.perform, request, body)

    async def _models(self, size: int) -> bytes:
        async with asyncio.timeout(BODY_WITHIN):
            bundle = await self.reader.readexactly(size)
        await asyncio.to_thread(lambda: check_models(from_bundle(bundle)))
        return bundle

    async def _require(self, is_fresh: bool) -> None:
        app, why = self.app, "the owner has not been recognised by their typing since a pause"
        if is_fresh:
            why = "fresh proof was asked for"
        elif app.policy.is_sure(app.policy.present(app.clock.steady())):
            return
        elif lapse := app.guard.lapse:
            why = f"the owner has not been verified since {lapse}"
        if not app.platform.profile.policy.respond:
            raise GuardError(f"{why}, and this profile never prompts")
        if not (app.gate.is_set or app.platform.asks_without_pin):
            raise GuardError(f"{why}, and no PIN is set to ask for: guardctl pin set")
        if not await app.responder.challenge(Cause(Kind.UNVERIFIED, "a program asked for proof")):
            raise GuardError(f"{why}, and the prompt was not passed")

    async def _reset_pin(self, new: str) -> None:
        check_pin_form(new)
        if not self.is_root:
            await self._confirm_reset(await asyncio.to_thread(hash_pin, new))
        app = self.app
        app.platform.announce(
            "The guard's PIN was reset", "If that was not you: guardctl pin reset"
        )
        await app.reloader.look_at_profile()
        await asyncio.to_thread(app.gate.change, new, "reset")
        app.guard.changed()
        await app.saver.save_facts()

    async def _confirm_reset(self, hashed: str) -> None:
        app, unchanged = self.app, "so the PIN is unchanged"
        if not app.platform.trusts_session:
            raise GuardError(f"in system mode, run:\n  sudo {system_guardctl()} pin reset")
        # Else an intruder could leave a new PIN waiting for the owner's next unlock.
        try:
            async with asyncio.timeout(app.platform.proves_owner_within):
                is_owner = await app.platform.prove_owner()
        except TimeoutError:
            is_owner = False
        if not is_owner:
            raise GuardError(f"the system did not confirm the owner in time, {unchanged}")
        # The owner unlocks any lock. Only whoever chose the new PIN can say what it is.
        if app.gate.is_set:
            outcome = await app.prompter.question(CONFIRM_RESET, expected=hashed)
            if outcome is not Outcome.PASSED:
                app.recorder.note("pin", how="reset refused")
                raise GuardError(f"the new PIN was not confirmed ({outcome}), {unchanged}")
