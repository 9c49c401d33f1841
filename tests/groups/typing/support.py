"""Teaching a typing model, and hearing what it and the engine say."""

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay
from substitution_guard.groups.typing.model import KeyModel

from ...support import SECRET, profile_from


def samples(group, events):
    return list(filter(None, map(group.sampler().push, events)))


def keys_of(owner):
    return owner.configurable["typing"].inner


def taught(*traces, group=None):
    group = group or KeyModel(SECRET)
    for events in traces:
        for sample in samples(group, events):
            group.learn(sample)
    return group


def score(group, events):
    return group.score(samples(group, events)).u


def opinions(watch, events):
    return [watch.judge(sample) for sample in samples(KeyModel(SECRET), events)]


def alarms(owner, events, learns=False):
    """Return the times of the alarms, each of which is passed with the PIN."""
    profile = profile_from("")
    engine = Engine(owner, profile, learns)
    return [update.t for update, action in replay(engine, events) if action]
