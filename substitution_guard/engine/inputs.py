"""Which kinds of event a profile has a use for."""

from ..events import Companion
from ..groups.catalogue import GROUPS
from ..profile.models import Profile
from .conditions import CONDITIONS
from .tripwires import TRIPWIRES


def wanted_kinds(profile: Profile) -> frozenset[type]:
    policy = profile.policy
    asked = (one for one in CONDITIONS if any(getattr(rule, one.key) for rule in policy.rules))
    return frozenset().union(
        [Companion] if policy.companions else (),
        *(GROUPS[name].kinds for name in profile.weights()),
        *(tripwire.kinds for tripwire in TRIPWIRES if tripwire.is_set(policy)),
        *(condition.kinds for condition in asked),
    )
