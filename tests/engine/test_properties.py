"""Any stream of events, and any imported model, leaves the engine's numbers in range."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.models import Owner
from substitution_guard.engine.policy import replay
from substitution_guard.engine.reports import describe_causes, describe_groups
from substitution_guard.errors import BadInput
from substitution_guard.profile.files import load_profile
from substitution_guard.storage.model_check import check_models
from substitution_guard.storage.packing import pack, stored_owner, unpack
from substitution_guard.storage.store import Contents, Store
from substitution_guard.storage.traces.records import LATEST_TIME

from ..generated.apps import Worker
from ..generated.mobility import Resident
from ..generated.person import contents_of, taps, whole_contents
from ..generated.phone import OTHER_THUMB, OTHER_WALKER
from ..generated.pointer import Hand, disorder
from ..generated.strategies import events
from ..generated.typing import OWNER, STRANGER, injected
from ..support import SECRET, as_lines

PROFILE = load_profile()
FEW = settings(max_examples=settings().max_examples // 3)

# Single odd events make few samples, so they are mixed with stretches of behaviour, distorted.
BEHAVIOUR = [
    OWNER.events(150, sitting=1),
    STRANGER.events(150, device="another"),
    taps(STRANGER.events(200)),
    injected(40),
    Hand.generated(3).events(12),
    OTHER_THUMB.swipes(12),
    OTHER_WALKER.walk(12),
    list(disorder(0, 400)),
    Worker.generate(2).focus(40),
    Worker.generate(2).commands(40),
    Resident.generate(2).days(1, every=3600),
]


@some.composite
def distorted(draw):
    stretch = draw(some.sampled_from(BEHAVIOUR))
    start = draw(some.sampled_from([0, 1.7e9, LATEST_TIME]) | some.floats(0, LATEST_TIME))
    pace = draw(some.sampled_from([1, 1, 1, 0, 1e-9, 0.3, 5, 1e4, -1]))
    lost = draw(some.sampled_from([0, 2, 7]))
    return [
        replace(event, t=min(max(start + pace * (event.t - stretch[0].t), 0), LATEST_TIME))
        for n, event in enumerate(stretch)
        if not lost or (n + 1) % lost
    ]


streams = some.lists(distorted() | some.lists(events, max_size=15), min_size=1, max_size=6).map(
    lambda parts: [event for part in parts for event in part]
)


def assert_in_range(owner, stream):
    engine = Engine(owner, PROFILE, learns=True)
    engine.set_has_pin(True)
    for update, action in replay(engine, stream):
        assert 0 < update.confidence < 1
        json.dumps(
            [describe_groups(engine, engine.now), action and describe_causes(engine)],
            allow_nan=False,
        )
    score = owner.score(owner.sample(stream), PROFILE).score
    assert score is None or 0 <= score <= 1


@FEW
@given(streams, some.booleans())
@pytest.mark.slow
def test_any_stream_keeps_confidence_in_range_and_teaches_a_sound_model(stream, is_mature):
    owner = stored_owner(whole_contents()) if is_mature else Owner(SECRET, {})
    owner.enroll([owner.sample(stream)])
    assert_in_range(owner, stream)
    assert_in_range(stored_owner(whole_contents()), stream)
    check_models(contents_of(owner))


def test_how_a_stream_is_chunked_changes_nothing(forked):
    """Through the daemon's socket, since the engine itself takes one event at a time."""
    keys = OWNER.events(1100, sitting=1)
    stream = as_lines([*BEHAVIOUR[6], *keys, *STRANGER.events(60, start=keys[-1].t)]).encode()
    forked.set_profile(extends="observe")
    saved = {path: path.read_bytes() for path in forked.paths.state.iterdir()}
    lines = stream.splitlines(keepends=True)
    cuts = np.sort(np.random.default_rng(0).integers(len(stream), size=3000)).tolist()
    ways = [
        [[stream]],
        [[stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]],
        [lines[start : start + 37] for start in range(0, len(lines), 37)],
    ]
    results = []
    for connections in ways:
        for path, content in saved.items():
            path.write_bytes(content)
        forked.start()
        for parts in connections:
            forked.ask("feed", parts)
        recent = forked.status()["recent"]
        forked.stop()
        models = Store(forked.paths.store).read().models
        results.append((recent, {n: a.tobytes() for n, a in unpack(models["typing"]).items()}))
    assert models["typing"] != whole_contents().models["typing"]
    assert min(recent) < 0.5 < max(recent)
    assert results[0] == results[1] == results[2]


CHANGES = [
    np.zeros_like,
    np.ones_like,
    np.ravel,
    np.transpose,
    np.flip,
    lambda array: array[..., None],
    lambda array: np.atleast_1d(array)[:0],
    lambda array: np.atleast_1d(array)[:1],
    lambda array: np.atleast_1d(array)[..., :-1],
    lambda array: np.concatenate([np.atleast_1d(array)] * 2),
    lambda array: array.astype(str),
    *(
        lambda array, value=value: np.full(array.shape, value).astype(array.dtype)
        for value in (-1, 255, 1e-300, 10**9, 1e15, -1e15)
    ),
    *(lambda array, value=value: np.full(array.shape, value) for value in (np.nan, np.inf, 0.5)),
]


@given(some.data())
@pytest.mark.slow
def test_an_altered_model_is_refused_or_else_judges_in_range(data):
    group = data.draw(some.sampled_from(sorted(whole_contents().models)))
    arrays = unpack(whole_contents().models[group])
    name = data.draw(some.sampled_from(sorted(n for n in arrays if arrays[n].size)))
    change = data.draw(some.integers(0, len(CHANGES) - 1))
    with np.errstate(all="ignore"):
        arrays[name] = CHANGES[change](arrays[name])
    contents = Contents(SECRET, 0, {group: pack(arrays)})
    try:
        check_models(contents)
    except BadInput:
        return
    owner = stored_owner(contents)
    kinds = owner.groups[group].spec.kinds
    assert_in_range(owner, [e for stretch in BEHAVIOUR for e in stretch if isinstance(e, kinds)])
