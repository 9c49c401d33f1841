"""What a profile may say. The default values are those of profiles/balanced.yaml."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    create_model,
    model_validator,
)

from ..classifiers.members import BUILT_IN, MEMBERS
from ..durations import seconds
from ..events import Companion
from ..fusion.ensemble import COMBINERS
from ..fusion.rules import RULES
from ..groups.catalogue import GROUPS
from ..groups.spec import GroupSpec
from .conditions import CONDITIONS
from .tripwires import TRIPWIRES

_USELESS_RULE = "exclusive_vote"
_DURATION = WithJsonSchema({"type": ["string", "number"]})


def _argument_list(value: object) -> object:
    if isinstance(value, str):
        raise ValueError("expected an argument list such as [i3lock, --nofork], not a shell line")
    return value


def _none_is_empty(value: object) -> object:
    """A list whose items are all commented out reads as nothing."""
    return [] if value is None else value


def _duration(shortest: str, longest: str) -> BeforeValidator:
    def check(value: object) -> float:
        if not seconds(shortest) <= (duration := seconds(value)) <= seconds(longest):
            raise ValueError(f"expected a duration from {shortest} to {longest}")
        return duration

    return BeforeValidator(check)


def _about(description: str, **options: Any) -> Any:
    """These descriptions make docs/profiles.md's table, and the schema for editors."""
    return Field(description=description, **options)


def suggest(name: str, choices: Collection[str]) -> str:
    close = get_close_matches(name, choices, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"


def _one_of(choices: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name == _USELESS_RULE:
            raise ValueError(f"{name} rejects whoever all members accept: the owner")
        if name not in choices:
            raise ValueError(f"{name} is unknown; {suggest(name, choices)}")
        return name

    return AfterValidator(check)


def _listed(choices: Collection[str]) -> WithJsonSchema:
    return WithJsonSchema({"enum": [name for name in choices if name != _USELESS_RULE]})


Fuser = Annotated[str, _one_of(RULES), _listed(RULES)]
Member = Annotated[str, _one_of([BUILT_IN, *MEMBERS]), _listed([BUILT_IN, *MEMBERS])]
Combiner = Annotated[str, _one_of(COMBINERS), _listed(COMBINERS)]
Confidence = Annotated[float, Field(ge=0, le=1)]
Argument = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Program = Annotated[list[Argument], Field(min_length=1), BeforeValidator(_argument_list)]
Names = Annotated[list[str], BeforeValidator(_none_is_empty)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _check_order(challenge_below: float, lock_below: float) -> None:
    if lock_below > challenge_below:
        raise ValueError(
            f"lock_below ({lock_below}) is above challenge_below "
            f"({challenge_below}); lower the first or raise the second"
        )


def _section(name: str, fields: dict[str, Any]) -> type[Section]:
    return create_model(name, __base__=Section, **fields)


def _condition_key(takes_names: bool, description: str) -> tuple[object, object]:
    kind, unset = (Names, []) if takes_names else (bool, False)
    return kind, _about(description, default=unset)


if TYPE_CHECKING:  # These two sections are made from lists.
    Groups = Section
    Conditions = Section
else:
    Conditions = _section(
        "Conditions", {c.key: _condition_key(c.takes_names, c.description) for c in CONDITIONS}
    )


class Rule(Conditions):
    """Thresholds for a situation. They apply only where they are stricter."""

    challenge_below: Confidence = _about("The threshold for a challenge meanwhile.", default=0)
    lock_below: Confidence = _about("The threshold for a lock meanwhile.", default=0)
    require_proof: bool = _about(
        "Ask for the PIN at once, unless the owner is verified.", default=False
    )

    def asks(self) -> list[tuple[str, Any]]:
        """Return the key and the value of each of its conditions."""
        return [(one.key, wanted) for one in CONDITIONS if (wanted := getattr(self, one.key))]

    @model_validator(mode="after")
    def _says_when_and_what(self) -> Self:
        if not self.asks():
            raise ValueError("no condition; add `unfamiliar_place: true` or `apps: [NAME]`")
        if not (self.challenge_below or self.lock_below or self.require_proof):
            raise ValueError("no threshold; add challenge_below or lock_below, or require_proof")
        if self.challenge_below:
            _check_order(self.challenge_below, self.lock_below)
        return self


class PolicySettings(Section):
    respond: bool = _about("`false` judges and learns, but never prompts or locks.")
    challenge_below: Confidence = _about("Under this confidence, ask for the PIN.")
    lock_below: Confidence = _about(
        "Under this confidence, lock without asking. It may not exceed `challenge_below`."
    )
    back_off: bool = _about(
        "After three alarms that were shown to be yours, raise none for an hour."
    )
    challenge_injection: bool = _about("Challenge keys that come faster than fingers can press.")
    challenge_snatch: bool = _about("On a phone, challenge a hard pull that running follows.")
    exempt_devices: Names = _about("Devices whose short bursts are ignored, such as a YubiKey.")
    exempt_apps: Names = _about(
        "While one of these has the focus, keys and pointer are neither judged nor learnt. "
        "System mode ignores it."
    )
    absence: Annotated[float, _duration("30s", "24h"), _DURATION] = _about(
        "After this long with no input, nobody is verified. From 30s to 24h."
    )
    prove_on_return: bool = _about(
        "After an absence, whoever is there must soon be recognised, or give the PIN."
    )
    companions: Names = _about(
        "A phone or a watch. When one leaves, whoever is there must prove themselves in that way."
    )
    lock_when_companion_leaves: bool = _about("Lock then instead, if nobody is at the controls.")
    tethers: Names = _about("A USB device or the power cord. Pulling one locks.")
    rules: Annotated[list[Rule], BeforeValidator(_none_is_empty)] = _about(
        "Stricter settings for a situation. Each needs a condition, and a threshold or proof."
    )

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        _check_order(self.challenge_below, self.lock_below)
        return self


class ResponseSettings(Section):
    lock_command: Program | None = _about(
        "The locker to try first: an argument list, never a shell line."
    )
    pinentry: Program | None = _about(
        "The PIN prompt, as an argument list. If empty, the first pinentry that works."
    )
    fingerprint: bool = _about("Whether the owner's fingerprint can answer a challenge.")
    pin_deadline: Annotated[float, _duration("2s", "5m"), _DURATION] = _about(
        "How long a challenge waits before it locks, from 2s to 5m."
    )
    alarm_command: Program | None = _about(
        "An argument list, run at every alarm with `GUARD_ACTION` and `GUARD_REASON` set."
    )
    outcome_command: Program | None = _about(
        "The same, run when an alarm ends or you say whose it was, with `GUARD_OUTCOME` set too."
    )

    def commands(self) -> dict[str, list[str]]:
        return {key: value for key, value in self if isinstance(value, list)}


class CollectorSettings(Section):
    geoclue: bool = _about(
        "Ask GeoClue for the location. It sends the networks in view to an online service."
    )


class HistorySettings(Section):
    keep: Annotated[float, _duration("0s", "90d"), _DURATION] = _about(
        "How long scores and alarms are kept, up to 90d."
    )


class GroupSettings(Section):
    enabled: bool = _about("`false` neither judges nor learns the group live.", default=True)
    weight: float = _about(
        "Multiplies the group's evidence; 0 turns it off.", default=1.0, ge=0, le=10
    )


class VectorGroupSettings(GroupSettings):
    members: list[Member] = _about(
        "For typing and pointer, the classifiers: `built_in` alone, or any others.",
        default=[BUILT_IN],
        min_length=1,
    )
    combiner: Combiner = _about(
        "What combines those members. `esbe` and `tupso` do not work with `built_in`.",
        default="modified_mp",
    )

    @model_validator(mode="after")
    def _members_suit_the_combiner(self) -> Self:
        if len(set(self.members)) < len(self.members):
            raise ValueError(f"members ({', '.join(self.members)}) names one twice; remove one")
        if BUILT_IN in self.members and len(self.members) > 1:
            raise ValueError(f"members ({BUILT_IN}) cannot be mixed with others")
        if BUILT_IN in self.members and self.combiner not in RULES:
            raise ValueError(
                f"combiner ({self.combiner}) is trained, so it needs members from "
                + ", ".join(MEMBERS)
            )
        return self


def _group_section(spec: GroupSpec) -> tuple[type[GroupSettings], GroupSettings]:
    section = VectorGroupSettings if spec.has_members else GroupSettings
    return section, section()


if not TYPE_CHECKING:
    Groups = _section("Groups", {name: _group_section(spec) for name, spec in GROUPS.items()})


class Profile(Section):
    policy: PolicySettings
    response: ResponseSettings
    fuser: Fuser = _about("The rule that combines the groups.")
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

    def differences(self, other: Self) -> list[str]:
        """Return the names of the settings that differ, and not their values."""
        return _differing(self.model_dump(), other.model_dump())


def _differing(old: Any, new: Any, name: str = "") -> list[str]:
    if isinstance(old, dict):
        return [found for key in old for found in _differing(old[key], new[key], f"{name}.{key}")]
    return [] if old == new else [name[1:]]
