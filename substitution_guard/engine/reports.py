"""The engine's reasoning as JSON-ready values, the same for `status`, `replay` and `score`."""

import json
import math
from typing import Any

from ..groups.calibration import Opinion
from .engine import Engine, Update
from .judge import Voice
from .people import OWNER

_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def describe_opinion(opinion: Opinion) -> dict[str, Any]:
    return {"u": opinion.u, "members": dict(opinion.members), "evidence": opinion.evidence}


def describe_groups(engine: Engine, t: float) -> dict[str, dict[str, Any]]:
    """Describe each group that is switched on, as it stands at `t`."""
    return {name: _describe(voice, t) for name, voice in engine.voices.items()}


class ReplayLines:
    """Writes each update of an engine that learns nothing as a line of JSON."""

    def __init__(self, engine: Engine, trace: str) -> None:
        self._engine, self._trace = engine, _encode(trace)
        # Encoding is a large part of a replay, and a group that has yet to speak never changes.
        self._unheard: dict[tuple[str, str], str] = {}

    def line(self, update: Update, action: str | None) -> str:
        groups = ", ".join([self._group(*named) for named in self._engine.voices.items()])
        return (
            f'{{"trace": {self._trace}, "t": {update.t}, "confidence": {update.confidence}, '
            f'"verified": {"false" if self._engine.belief.lapse(self._engine.now) else "true"}, '
            f'"groups": {{{groups}}}, "action": {_encode(action) if action else "null"}}}\n'
        )

    def _group(self, name: str, voice: Voice) -> str:
        has_spoken, key = math.isfinite(voice.spoke_at), (name, voice.abstains)
        if has_spoken or key not in self._unheard:
            text = f'"{name}": {_encode(_describe(voice, self._engine.now))}'
            if has_spoken:
                return text
            self._unheard[key] = text
        return self._unheard[key]


def _describe(voice: Voice, t: float) -> dict[str, Any]:
    progress = voice.group.progress
    opinion = voice.standing(t)
    said: dict[str, Any]
    if opinion is None:
        why = "no recent input" if voice.opinion else voice.abstains
        why = why if progress >= 1 else "learning"
        if voice.fault is not None:
            why = f"its classifier failed with {voice.fault}"
        said = {"u": None, "members": {}, "evidence": 0.0, "weight": 0.0, "abstains": why}
    else:
        said = describe_opinion(opinion)
        said["weight"], said["abstains"] = voice.share, None
    said["age"] = max(t - voice.spoke_at, 0.0) if math.isfinite(voice.spoke_at) else None
    said["progress"], said["mature"] = progress, progress >= 1
    return said


def describe_causes(engine: Engine) -> list[dict[str, Any]]:
    """Say what the present doubt is made of, the largest part first."""
    causes = []
    for name, doubt in sorted(engine.belief.shares.items(), key=lambda part: -part[1]):
        if not doubt:
            continue
        cause: dict[str, Any] = {"group": name, "doubt": doubt, "members": []}
        voice = engine.voices.get(name)
        if voice is not None and (opinion := voice.opinion) is not None:
            findings = voice.latest.watches[OWNER].findings()
            cause["members"] = [
                {
                    "name": member,
                    "u": u,
                    "weight": opinion.reading.weight_of(member),
                    "finding": findings.get(member),
                }
                for member, u in opinion.members.items()
            ]
        causes.append(cause)
    return causes
