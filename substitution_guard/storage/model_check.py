"""Checking models that come from outside, before they are stored or used."""

import numpy as np

from ..classifiers.arrays import Arrays, unnest
from ..engine.models import Owner
from ..engine.people import PEOPLE
from ..errors import BadInput
from ..fusion.ensemble import Ensemble
from ..groups.calibration import Opinion
from ..groups.catalogue import GROUPS
from ..groups.devices import MOST_DEVICES, UNNAMED
from ..groups.group import Group
from ..groups.reservoir import CAPACITY
from .packing import unpack
from .store import Contents

LARGEST_NUMBER = 1e15
# Arrays with these last names count things.
_COUNTS = ("counts", "totals", "seen", "uses", "strokes")


def check_models(contents: Contents) -> None:
    for name, packed in contents.models.items():
        if name not in (*GROUPS, PEOPLE):
            raise BadInput(f"it holds an unknown group, {name[:40]}")
        try:
            arrays = unpack(packed)
            _check_values(arrays)
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                owner = Owner(contents.secret, {name: arrays})
                _check_form(arrays, owner.dump(name))
                if trained := unnest("ensemble.model", arrays):
                    ensemble = Ensemble.load(trained)
                    owner.configurable[name].choose(ensemble.members, ensemble.combiner)
                for group in _groups(owner, name):
                    _try_out(owner, group)
        except Exception as error:  # Arrays of any shape and type can fail in any way.
            why = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise BadInput(f"its {name} model is damaged ({why[:200]})") from None


def _check_values(arrays: Arrays) -> None:
    for name, array in arrays.items():
        last_name = name.rpartition(".")[2]
        most = CAPACITY if "reservoir." in name else MOST_DEVICES
        if last_name == "devices" and len(array) > most:
            raise ValueError(f"{name} has more than {most} rows")
        if array.dtype.kind == "U":
            "".join(array.ravel().tolist()).encode()  # Raises unless it is all Unicode.
        elif array.dtype.kind == "f" or last_name in _COUNTS:
            # In vectors, and in what is trained on them, NaN is a missing value.
            may_lack = "reservoir.vectors" in name or name.startswith("ensemble.model.")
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


def _groups(owner: Owner, name: str) -> list[Group]:
    if name != PEOPLE:
        return [owner.groups[name]]
    return [
        group for one in owner.people.values() for group in one.groups.values() if group.progress
    ]


def _try_out(owner: Owner, group: Group) -> None:
    """Judge, learn and save generated behaviour, as the daemon will, on each known device."""
    for number, model in enumerate(group.models):
        for device in sorted(group.devices()) or [UNNAMED]:
            samples = owner.sample(model.example(device)).samples[group.spec.name][number]
            watch = model.watch()
            for said in [model.score(samples), *map(watch.judge, samples)]:
                if isinstance(said, Opinion) and not said.is_in_range:
                    raise ValueError("its opinions are out of range")
            watch.findings()
            for sample in samples:
                model.learn(sample)
    group.dump()
