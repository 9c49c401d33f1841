"""Driving a context group alone, as the engine does."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from substitution_guard.events import Event
from substitution_guard.groups.base import Model
from substitution_guard.groups.calibration import Opinion
from substitution_guard.timeline import Timeline

AnyModel = TypeVar("AnyModel", bound=Model[Any])
CHALLENGE_AT = 4.85


def samples(group: Model[Any], events: Iterable[Event]) -> list[Any]:
    return group.sampler().cut(map(Timeline().place, events))


def taught(group: AnyModel, events: Iterable[Event]) -> AnyModel:
    for sample in samples(group, events):
        group.learn(sample)
    return group


def scored(group: Model[Any], events: Iterable[Event]) -> Opinion:
    opinion = group.score(samples(group, events))
    assert opinion is not None
    return opinion


@dataclass
class Checkpoint:
    """What came of watching a stream, with the owner answering each challenge."""

    opinions: list[Opinion] = field(default_factory=list)
    challenges: list[float] = field(default_factory=list)
    doubt: float = 0.0


def watched(group: Model[Any], events: Iterable[Event]) -> Checkpoint:
    sampler, watch, checkpoint = group.sampler(), group.watch(), Checkpoint()
    for event in map(Timeline().place, events):
        sample = sampler.push(event)
        if sample is None or isinstance(opinion := watch.judge(sample), str):
            continue
        checkpoint.opinions.append(opinion)
        checkpoint.doubt = max(0.0, checkpoint.doubt + opinion.evidence * (1 - 2 * opinion.u))
        if checkpoint.doubt >= CHALLENGE_AT:
            checkpoint.challenges.append(event.t)
            checkpoint.doubt = 0.0
            watch.vouch()
    return checkpoint
