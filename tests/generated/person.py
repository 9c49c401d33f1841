"""One generated person, with enough of every kind of behaviour for every group to mature."""

from copy import deepcopy
from functools import cache

from substitution_guard.events import Tap
from substitution_guard.storage.packing import pack
from substitution_guard.storage.store import Contents, Store

from ..support import SECRET, enrolled
from .apps import Worker
from .mobility import Resident
from .phone import THUMB, WALKER
from .pointer import Hand
from .typing import OWNER

HAND, WORKER, RESIDENT = Hand(), Worker.generate(1), Resident.generate(1)


def taps(keys):
    return [Tap(key.t, key.device) for key in keys if key.down]


@cache
def _typing_owner(keys, device):
    return enrolled(OWNER.events(keys, device=device))


def typing_owner(keys=6000, device=""):
    """Return a fresh copy of an owner whose typing is known. Copying is quicker than learning."""
    return deepcopy(_typing_owner(keys, device))


def whole_owner():
    keys = OWNER.events(6000)
    hands = keys, taps(keys), HAND.events(1100), THUMB.swipes(220)
    return enrolled(*hands, WALKER.walk(90), WORKER.focus(3000), RESIDENT.days(8))


def contents_of(owner):
    return Contents(SECRET, 0, {name: pack(group.dump()) for name, group in owner.groups.items()})


@cache
def whole_contents():
    return contents_of(whole_owner())


def store_whole_owner(path):
    store = Store(path)
    assert store.replace_models(whole_contents())
    return store
