"""What a profile may say. The default values are those of profiles/balanced.yaml."""

# ruff: noqa: RUF009 (`about` returns a field, not a shared default)

from dataclasses import dataclass, field, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

from ..classifiers import BUILT_IN
from ..engine.conditions import CONDITIONS
from ..engine.tripwires import TRIPWIRES
from ..events import Companion
from ..groups.catalogue import GROUPS
from ..groups.spec import GroupSpec
from .settings import Between, Check, Duration, Section, about, overlay

Fuser = Annotated[str, Check.FUSER]
Members = Annotated[list[Annotated[str, Check.MEMBER]], Check.NOT_EMPTY]
Combiner = Annotated[str, Check.COMBINER]
Confidence = Annotated[float, Between(0, 1)]
Program = Annotated[list[Annotated[str, Check.ARGUMENT]], Check.NOT_EMPTY, Check.NOT_A_SHELL_LINE]
Names = Annotated[list[str], Check.MAY_BE_BLANK]


def _section(name: str, keys: dict[str, tuple[Any, Any]]) -> type[Section]:
    settings = [(key, *declared) for key, declared in keys.items()]
    section = make_dataclass(name, settings, bases=(Section,), frozen=True)
    section.__module__ = __name__  # Where pickle looks for it, to send it to a worker.
    return section


def _condition_key(takes_names: bool, description: str) -> tuple[object, object]:
    kind, unset = (Names, []) if takes_names else (bool, False)
    return kind, about(description, default=unset)


if TYPE_CHECKING:  # These two sections are made from lists.
    Groups = Section
    Conditions = Section
else:
    Conditions = _section(
        "Conditions", {c.key: _condition_key(c.takes_names, c.description) for c in CONDITIONS}
    )


@dataclass(frozen=True)
class Rule(Conditions):
    summary = "Thresholds for a situation. They apply only where they are stricter."

    challenge_below: Confidence = about("The threshold for a challenge meanwhile.", default=0)
    lock_below: Confidence = about("The threshold for a lock meanwhile.", default=0)
    require_proof: bool = about(
        "Ask for the PIN at once, unless the owner is verified.", default=False
    )

    def asks(self) -> list[tuple[str, Any]]:
        """Return the key and the value of each of its conditions."""
        return [(one.key, wanted) for one in CONDITIONS if (wanted := getattr(self, one.key))]


@dataclass(frozen=True)
class PolicySettings(Section):
    respond: bool = about("`false` judges and learns, but never prompts or locks.")
    challenge_below: Confidence = about("Under this confidence, ask for the PIN.")
    lock_below: Confidence = about(
        "Under this confidence, lock without asking. It may not exceed `challenge_below`."
    )
    back_off: bool = about(
        "After three alarms that were shown to be yours, raise none for an hour."
    )
    challenge_injection: bool = about("Challenge keys that come faster than fingers can press.")
    challenge_snatch: bool = about("On a phone, challenge a hard pull that running follows.")
    exempt_devices: Names = about("Devices whose short bursts are ignored, such as a YubiKey.")
    exempt_apps: Names = about(
        "While one of these has the focus, keys and pointer are neither judged nor learnt. "
        "System mode ignores it."
    )
    absence: Annotated[float, Duration("30s", "24h")] = about(
        "After this long with no input, nobody is verified. From 30s to 24h."
    )
    prove_on_return: bool = about(
        "After an absence, whoever is there must soon be recognised, or give the PIN."
    )
    companions: Names = about(
        "A phone or a watch. When one leaves, whoever is there must prove themselves in that way."
    )
    lock_when_companion_leaves: bool = about("Lock then instead, if nobody is at the controls.")
    tethers: Names = about("A USB device or the power cord. Pulling one locks.")
    rules: Annotated[list[Rule], Check.MAY_BE_BLANK] = about(
        "Stricter settings for a situation. Each needs a condition, and a threshold or proof."
    )


@dataclass(frozen=True)
class ResponseSettings(Section):
    lock_command: Program | None = about(
        "The locker to try first: an argument list, never a shell line."
    )
    pinentry: Program | None = about(
        "The PIN prompt, as an argument list. If empty, the first pinentry that works."
    )
    fingerprint: bool = about("Whether the owner's fingerprint can answer a challenge.")
    pin_deadline: Annotated[float, Duration("2s", "5m")] = about(
        "How long a challenge waits before it locks, from 2s to 5m."
    )
    alarm_command: Program | None = about(
        "An argument list, run at every alarm with `GUARD_ACTION` and `GUARD_REASON` set."
    )
    outcome_command: Program | None = about(
        "The same, run when an alarm ends or you say whose it was, with `GUARD_OUTCOME` set too."
    )

    def commands(self) -> dict[str, list[str]]:
        return {key: value for key, value in self if isinstance(value, list)}


@dataclass(frozen=True)
class CollectorSettings(Section):
    geoclue: bool = about(
        "Ask GeoClue for the location. It sends the networks in view to an online service."
    )


@dataclass(frozen=True)
class HistorySettings(Section):
    keep: Annotated[float, Duration("0s", "90d")] = about(
        "How long scores and alarms are kept, up to 90d."
    )


@dataclass(frozen=True)
class GroupSettings(Section):
    enabled: bool = about("`false` neither judges nor learns the group live.", default=True)
    weight: Annotated[float, Between(0, 10)] = about(
        "Multiplies the group's evidence; 0 turns it off.", default=1.0
    )


@dataclass(frozen=True)
class VectorGroupSettings(GroupSettings):
    members: Members = about(
        "For typing and pointer, the classifiers: `built_in` alone, or any others.",
        default=[BUILT_IN],
    )
    combiner: Combiner = about(
        "What combines those members. `esbe` and `tupso` do not work with `built_in`.",
        default="modified_mp",
    )


def _group_section(spec: GroupSpec) -> tuple[type[GroupSettings], object]:
    section = VectorGroupSettings if spec.has_members else GroupSettings
    return section, field(default=section())


if not TYPE_CHECKING:
    Groups = _section("Groups", {name: _group_section(spec) for name, spec in GROUPS.items()})


@dataclass(frozen=True, kw_only=True)
class Profile(Section):
    policy: PolicySettings
    response: ResponseSettings
    fuser: Fuser = about("The rule that combines the groups.")
    groups: Groups
    collectors: CollectorSettings
    history: HistorySettings

    def weights(self) -> dict[str, float]:
        """Return the weight of each group that is switched on."""
        groups: dict[str, GroupSettings] = dict(self.groups)
        return {
            name: group.weight for name, group in groups.items() if group.enabled and group.weight
        }

    def wanted_kinds(self) -> frozenset[type]:
        """Return the kinds of event that are worth collecting."""
        asked = {key for rule in self.policy.rules for key, _ in rule.asks()}
        return frozenset().union(
            [Companion] if self.policy.companions else (),
            *(GROUPS[name].kinds for name in self.weights()),
            *(tripwire.kinds for tripwire in TRIPWIRES if tripwire.is_set(self.policy)),
            *(condition.kinds for condition in CONDITIONS if condition.key in asked),
        )

    def with_policy(self, **changes: object) -> Self:
        return self.model_copy(update={"policy": self.policy.model_copy(update=changes)})

    def with_valid(self, dump: dict[str, Any]) -> Self:
        """Take another process's settings. Any that it is too old to have stay as they are."""
        return self.from_valid(overlay(self.model_dump(), dump))

    def is_same_as(self, dump: dict[str, Any]) -> bool:
        """Whether the dump is this profile's, but for what a later version has added to it."""
        settings = self.model_dump()
        if "absence" not in dump.get("policy", {}):  # It is older than the rules that need proof.
            rules = settings["policy"]["rules"]
            rules[:] = [rule for rule in rules if not (rule["require_proof"] and rule["pin_set"])]
        return bool(dump) and _agrees(dump, settings)

    def differences(self, other: Self) -> list[str]:
        """Return the names of the settings that differ, and not their values."""
        return _differing(self.model_dump(), other.model_dump())


def _differing(old: Any, new: Any, name: str = "") -> list[str]:
    if isinstance(old, dict):
        return [found for key in old for found in _differing(old[key], new[key], f"{name}.{key}")]
    return [] if old == new else [name[1:]]


def _agrees(old: object, new: object) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return all(_agrees(value, new.get(key)) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_agrees, old, new))
    return old == new
