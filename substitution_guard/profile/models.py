"""What a profile may say. The default values are those of profiles/balanced.yaml."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from ..classifiers.members import BUILT_IN, MEMBERS
from ..fusion.rules import RULES
from ..groups.catalogue import GROUPS
from .values import (
    Combiner,
    Confidence,
    Duration,
    Fuser,
    Member,
    Names,
    Program,
    between,
    may_be_blank,
)


# The descriptions make the manual's table of settings, and the schema for editors.
class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _check_order(challenge_below: float, lock_below: float) -> None:
    if lock_below > challenge_below:
        raise ValueError(
            f"lock_below ({lock_below}) is above challenge_below ({challenge_below}); "
            "lower the first or raise the second"
        )


class Rule(Section):
    """Thresholds for a situation. They apply only where they are stricter."""

    name: str = Field("", description="What `drop_rules` calls it.")
    unfamiliar_place: bool = Field(False, description="Apply only in a place that is not yours.")
    apps: Names = Field([], description="Apply only while one of these has the focus.")
    pin_set: bool = Field(False, description="Apply only once a PIN is set.")
    challenge_below: Confidence = Field(0, description="Meanwhile, ask under this confidence.")
    lock_below: Confidence = Field(0, description="Meanwhile, lock under this confidence.")
    require_proof: bool = Field(
        False,
        description="Ask for the PIN at once, unless the owner has proved themselves or been "
        "recognised by their typing since the last pause of 25 seconds.",
    )
    people: Names = Field([], description="Others whose typing is proof enough there.")

    @model_validator(mode="after")
    def _says_when_and_what(self) -> Self:
        if not (self.unfamiliar_place or self.apps or self.pin_set):
            raise ValueError("no condition; add `unfamiliar_place: true` or `apps: [NAME]`")
        if not (self.challenge_below or self.lock_below or self.require_proof):
            raise ValueError("no threshold; add challenge_below or lock_below, or require_proof")
        if self.challenge_below:
            _check_order(self.challenge_below, self.lock_below)
        return self


class PolicySettings(Section):
    respond: bool = Field(description="`false` judges and learns, but never prompts or locks.")
    challenge_below: Confidence = Field(description="Under this confidence, ask for the PIN.")
    lock_below: Confidence = Field(
        description="Under this confidence, lock, once it has asked. It may not exceed "
        "`challenge_below`; if they are equal, it locks without asking."
    )
    back_off: bool = Field(
        description="After three alarms that were yours, accept that way of typing for an hour."
    )
    challenge_injection: bool = Field(
        description="Ask for the PIN if keys come faster than fingers can press."
    )
    challenge_snatch: bool = Field(
        description="On a phone, ask for the PIN after a hard pull that running follows."
    )
    exempt_devices: Names = Field(
        description="Devices whose short bursts are ignored, such as a YubiKey."
    )
    exempt_apps: Names = Field(
        description="While one of these has the focus, keys and pointer are neither judged nor "
        "learnt. "
        "System mode ignores it."
    )
    absence: Annotated[Duration, between("30s", "24h")] = Field(
        description="A pause lowers the confidence, and one of this length does so in full. "
        "From 30s to 24h."
    )
    prove_on_return: bool = Field(
        description="After a pause, whoever is there must soon be recognised, or give the PIN. "
        "With `false` a pause counts for little."
    )
    companions: Names = Field(
        description="A phone or a watch. When one leaves, whoever is there must prove themselves "
        "in that way."
    )
    lock_when_companion_leaves: bool = Field(
        description="Lock then instead, if nobody is at the controls."
    )
    tethers: Names = Field(description="A USB device or the power cord. Pulling one locks.")
    rules: Annotated[list[Rule], may_be_blank] = Field(
        description="Stricter settings for a situation, added to those that are inherited. Each "
        "needs a condition, and a threshold or proof."
    )
    drop_rules: Names = Field(description="The names of inherited rules to leave out.")

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        _check_order(self.challenge_below, self.lock_below)
        return self


class ResponseSettings(Section):
    lock_command: Program | None = Field(
        description="The locker to try first: an argument list, never a shell line."
    )
    pinentry: Program | None = Field(
        description="A pinentry to use in place of the guard's own prompt, as an argument list."
    )
    fingerprint: bool = Field(description="Whether the owner's fingerprint can answer the prompt.")
    pin_deadline: Annotated[Duration, between("2s", "5m")] = Field(
        description="How long the prompt waits before it locks, from 2s to 5m."
    )
    alarm_command: Program | None = Field(
        description="An argument list, run at every alarm with `GUARD_ACTION` and `GUARD_REASON` "
        "set."
    )
    outcome_command: Program | None = Field(
        description="The same, run when an alarm ends or you say whose it was, with "
        "`GUARD_OUTCOME` set too."
    )

    def commands(self) -> dict[str, list[str]]:
        return {key: value for key, value in self if isinstance(value, list)}


class CollectorSettings(Section):
    geoclue: bool = Field(
        description="Ask GeoClue for the location. It sends the networks in view to an online "
        "service."
    )


class HistorySettings(Section):
    keep: Annotated[Duration, between("0s", "90d")] = Field(
        description="How long scores and alarms are kept, up to 90d."
    )


class GroupSettings(Section):
    enabled: bool = Field(
        description="`false` neither judges nor learns the group live.", default=True
    )
    weight: float = Field(
        ge=0, le=10, description="Multiplies the group's evidence; 0 turns it off.", default=1.0
    )


class VectorGroupSettings(GroupSettings):
    members: list[Member] = Field(
        min_length=1,
        description="For typing and pointer, the classifiers: `built_in` alone, or any others.",
        default=[BUILT_IN],
    )
    combiner: Combiner = Field(
        description="What combines those members. `esbe` and `tupso` do not work with `built_in`.",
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


def _with_default(section: type[Section]) -> Any:
    return section, section()


if TYPE_CHECKING:
    Groups = Section
else:  # One section for each group of the catalogue.
    Groups = create_model(
        "Groups",
        __base__=Section,
        **{
            name: _with_default(VectorGroupSettings if spec.has_members else GroupSettings)
            for name, spec in GROUPS.items()
        },
    )


class Profile(Section):
    policy: PolicySettings
    response: ResponseSettings
    fuser: Fuser = Field(description="The rule that combines the groups.")
    groups: Groups
    collectors: CollectorSettings
    history: HistorySettings

    def weights(self) -> dict[str, float]:
        """Return the weight of each group that is switched on."""
        groups: dict[str, GroupSettings] = dict(self.groups)
        return {
            name: group.weight for name, group in groups.items() if group.enabled and group.weight
        }

    def with_policy(self, **changes: object) -> Self:
        return self.model_copy(update={"policy": self.policy.model_copy(update=changes)})

    def is_same_as(self, dump: dict[str, Any]) -> bool:
        """Whether the dump is this profile's, but for what a later version has added to it."""
        settings, policy = self.model_dump(), dump.get("policy", {})
        if policy and "drop_rules" not in policy:  # Rules were not inherited then. More are safer.
            rules = [rule for rule in settings["policy"]["rules"] if not rule["people"]]
            is_kept = all(any(_agrees(old, rule) for rule in rules) for old in policy["rules"])
            if is_kept and len(rules) == len(self.policy.rules):
                settings["policy"]["rules"] = policy["rules"]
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
