"""Checking models that come from outside, before they are stored or used."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..classifiers.arrays import Arrays, unnest
from ..engine.models import GROUPS, Owner
from ..errors import BadInput
from ..events import App, Button, Cell, Command, Event, Location, Move, Tap, Wifi
from ..fusion.ensemble import Ensemble
from ..groups.base import Group, Opinion
from ..groups.devices import MOST_DEVICES, UNNAMED
from ..groups.reservoir import CAPACITY
from ..groups.typing.generated import Typist
from .packing import unpack
from .store import Contents

LARGEST_NUMBER = 1e15
# Arrays with these last names count things.
_COUNTS = ("counts", "totals", "seen", "uses", "strokes")
_BTN_LEFT = 272


def check_models(contents: Contents) -> None:
    for name, packed in contents.models.items():
        if name not in {group.name for group in GROUPS}:
            raise BadInput(f"it holds an unknown group, {name[:40]}")
        try:
            arrays = unpack(packed)
            _check_values(arrays)
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                owner = Owner.restore(contents.secret, {name: arrays})
                _check_form(arrays, owner.groups[name].dump())
                if trained := unnest("ensemble.model", arrays):
                    ensemble = Ensemble.load(trained)
                    owner.configurable[name].choose(ensemble.members, ensemble.combiner)
                _try_out(owner, name)
        except Exception as error:  # Arrays of any shape and type can fail in any way.
            why = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise BadInput(f"its {name} model is damaged ({why[:200]})") from None


def _check_values(arrays: Arrays) -> None:
    for name, array in arrays.items():
        last_name = name.rpartition(".")[2]
        most = CAPACITY if name.startswith("reservoir.") else MOST_DEVICES
        if last_name == "devices" and len(array) > most:
            raise ValueError(f"{name} has more than {most} rows")
        if array.dtype.kind == "U":
            "".join(array.ravel().tolist()).encode()  # Raises unless it is all Unicode.
        elif array.dtype.kind == "f" or last_name in _COUNTS:
            # In vectors, and in what is trained on them, NaN is a missing value.
            may_lack = name.startswith(("reservoir.vectors", "ensemble.model."))
            numbers = array[~np.isnan(array)] if may_lack else array
            lowest = 0 if last_name in _COUNTS else -LARGEST_NUMBER
            if not ((lowest <= numbers) & (numbers <= LARGEST_NUMBER)).all():
                raise ValueError(f"{name} holds an impossible number")
    vectors = arrays.get("reservoir.vectors", np.empty(0))
    if len(vectors) and np.isnan(vectors).all(axis=1).mean() > 0.5:
        raise ValueError("reservoir.vectors is blank")


def _check_form(given: Arrays, taken: Arrays) -> None:
    for name, array in given.items():
        if name not in taken:
            raise ValueError(f"{name} is no part of such a model")
        if (array.dtype.kind, array.ndim) != (taken[name].dtype.kind, taken[name].ndim):
            raise ValueError(f"{name} has the wrong type or shape")


def _try_out(owner: Owner, name: str) -> None:
    """Judge, learn and save generated behaviour, as the daemon will, on each known device."""
    group = owner.groups[name]
    for device in sorted(group.devices()) or [UNNAMED]:
        for trace in _behaviour(device):
            if isinstance(trace[0], group.kinds):
                samples = owner.sample(trace).samples[name]
                _judge(group, samples)
                for sample in samples:
                    group.learn(sample)
    group.dump()


def _judge(group: Group[Any], samples: list[Any]) -> None:
    watch = group.watch()
    for said in [group.score(samples), *map(watch.judge, samples)]:
        if isinstance(said, Opinion) and not (0 <= said.u <= 1 and 0 <= said.evidence < math.inf):
            raise ValueError("its opinions are out of range")
    watch.findings()


def _behaviour(device: str) -> list[Sequence[Event]]:
    """Return a short trace for each kind of model, long enough to make a training vector."""
    keys = Typist(seed=0, hold=0.09, gap=0.15).events(70, device=device)
    turns = [(600.0 * turn, f"name {turn % 3}") for turn in range(14)]
    strokes: list[Event] = []
    for t, _ in turns:
        strokes += [Move(t + i / 100, 1 + min(i, 40 - i), i % 3, device) for i in range(40)]
        strokes += [Button(t + 0.5, _BTN_LEFT, True, device)]
        strokes += [Button(t + 0.6, _BTN_LEFT, False, device)]
    return [
        keys,
        [Tap(key.t, device) for key in keys if key.down],
        strokes,
        [kind(t, name) for t, name in turns for kind in (App, Command)],
        [kind(t, (name,)) for t, name in turns for kind in (Wifi, Cell)],
        [Location(t, 10 + t / 1e4, 20, accuracy=25) for t, _ in turns],
    ]
