"""The record of each visit that was not recognised, until the owner is back and has been told."""

import os
from collections.abc import Callable
from contextlib import suppress

from ..engine.policy import Policy
from ..engine.visits import Visit
from ..errors import GuardError
from ..platforms.host.clock import Clock
from ..platforms.host.logs import log
from ..storage.journal import VISIT, Note, note
from .alarm_log import AlarmLog


class VisitLog:
    def __init__(self, policy: Policy, record: AlarmLog, clock: Clock) -> None:
        self._policy, self._record, self._clock = policy, record, clock
        self._recorder = record.recorder
        self.untold: list[Note] = []
        with suppress(GuardError, OSError):  # The first save reports it.
            notes = self._recorder.history.notes()
            self.untold = [one for one in notes if one["event"] == VISIT and not one["is_told"]]
        # Called with the latest, once the owner is verified.
        self.on_return: Callable[[Note], None] = lambda _: None

    def visited(self, visit: Visit) -> None:
        ago = self._policy.present(self._clock.steady()) - visit.began
        alarm = self._recorder.last_alarm if visit.is_refused else None
        noted = note(
            VISIT,
            id=os.urandom(3).hex(),  # As short as an alarm's, since it is typed too.
            t=int(self._clock.wall() - ago),
            **visit.counts(),
            ended="alarm" if alarm else "left",
            alarm=alarm and alarm["id"],
            is_told=False,
        )
        log.warning("a visit was not recognised", id=noted["id"], ended=noted["ended"])
        self._recorder.amend_note(noted)
        self._record.keep_lessons(noted["id"], self._policy.engine.learner.lessons)
        self.untold.append(noted)

    def close_if_over(self) -> None:
        """An idle guard does not wake, so it is only when asked that it sees a visitor has gone."""
        engine = self._policy.engine
        engine.end_visit_if_over(self._policy.present(self._clock.steady()))

    def review(self) -> None:
        if self.untold and self._policy.is_owner_verified:
            self.on_return(self.untold[-1])

    def tell(self) -> list[Note]:
        told, self.untold = self.untold, []
        for noted in told:
            self._recorder.amend_note(noted, is_told=True)
        return told
