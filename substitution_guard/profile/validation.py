"""The pydantic models that check a profile, made from the sections that `engine.profile` has."""

from collections.abc import Callable, Collection
from dataclasses import MISSING, fields
from dataclasses import Field as Setting
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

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
from ..errors import suggest
from ..fusion.ensemble import COMBINERS
from ..fusion.rules import RULES
from .models import PolicySettings, Profile, Rule, VectorGroupSettings
from .settings import Between, Check, Duration, Section

_USELESS_RULE = "exclusive_vote"


def validated(settings: dict[str, Any]) -> Profile:
    """Raises pydantic's `ValidationError`."""
    return Profile.from_valid(PROFILE.model_validate(settings).model_dump())


def _model_of(section: type[Section]) -> type[BaseModel]:
    def check_whole(model: BaseModel) -> BaseModel:
        if section in _WHOLES:
            _WHOLES[section](section.from_valid(model.model_dump()))
        return model

    checks: dict[str, Any] = {"check_whole": model_validator(mode="after")(check_whole)}
    keys: dict[str, Any] = {one.name: _key(one) for one in fields(section)}
    return create_model(
        section.__name__,
        __config__=ConfigDict(extra="forbid", allow_inf_nan=False),
        __doc__=section.summary,
        __validators__=checks,
        **keys,
    )


def _key(setting: Setting[Any]) -> tuple[Any, Any]:
    kind = _checked(setting.type)
    default = setting.default if setting.default_factory is MISSING else setting.default_factory()
    if isinstance(default, Section):
        default = kind()
    return kind, Field(... if default is MISSING else default, **setting.metadata)


def _checked(kind: Any) -> Any:
    """Return the type with models for its sections, and pydantic's checks for its marks."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        checks = (check for mark in parts[1:] for check in _checks(mark))
        return Annotated[_checked(parts[0]), *checks]
    if origin in (list, Union, UnionType):
        return (list if origin is list else Union)[*map(_checked, parts)]
    return _model_of(kind) if issubclass(kind, Section) else kind


def _checks(mark: Between | Duration | Check) -> list[object]:
    if isinstance(mark, Between):
        return [Field(ge=mark.least, le=mark.most)]
    if isinstance(mark, Duration):
        return [_duration(mark), WithJsonSchema({"type": ["string", "number"]})]
    return _CHECKS[mark]


def _duration(limits: Duration) -> BeforeValidator:
    def check(value: object) -> float:
        if not seconds(limits.shortest) <= (duration := seconds(value)) <= seconds(limits.longest):
            raise ValueError(f"expected a duration from {limits.shortest} to {limits.longest}")
        return duration

    return BeforeValidator(check)


def _one_of(choices: Collection[str]) -> list[object]:
    def check(name: str) -> str:
        if name == _USELESS_RULE:
            raise ValueError(f"{name} rejects whoever all members accept: the owner")
        if name not in choices:
            raise ValueError(f"{name} is unknown; {suggest(name, choices)}")
        return name

    listed = [name for name in choices if name != _USELESS_RULE]
    return [AfterValidator(check), WithJsonSchema({"enum": listed})]


def _argument_list(value: object) -> object:
    if isinstance(value, str):
        raise ValueError("expected an argument list such as [i3lock, --nofork], not a shell line")
    return value


def _none_is_empty(value: object) -> object:
    """A list whose items are all commented out reads as nothing."""
    return [] if value is None else value


def _thresholds_in_order(section: PolicySettings | Rule) -> None:
    if section.lock_below > section.challenge_below:
        raise ValueError(
            f"lock_below ({section.lock_below}) is above challenge_below "
            f"({section.challenge_below}); lower the first or raise the second"
        )


def _says_when_and_what(rule: Rule) -> None:
    if not rule.asks():
        raise ValueError("no condition; add `unfamiliar_place: true` or `apps: [NAME]`")
    if not (rule.challenge_below or rule.lock_below or rule.require_proof):
        raise ValueError("no threshold; add challenge_below or lock_below, or require_proof")
    if rule.challenge_below:
        _thresholds_in_order(rule)


def _members_suit_the_combiner(group: VectorGroupSettings) -> None:
    if len(set(group.members)) < len(group.members):
        raise ValueError(f"members ({', '.join(group.members)}) names one twice; remove one")
    if BUILT_IN in group.members and len(group.members) > 1:
        raise ValueError(f"members ({BUILT_IN}) cannot be mixed with others")
    if BUILT_IN in group.members and group.combiner not in RULES:
        raise ValueError(
            f"combiner ({group.combiner}) is trained, so it needs members from "
            + ", ".join(MEMBERS)
        )


_CHECKS: dict[Check, list[object]] = {
    Check.FUSER: _one_of(RULES),
    Check.MEMBER: _one_of([BUILT_IN, *MEMBERS]),
    Check.COMBINER: _one_of(COMBINERS),
    Check.ARGUMENT: [Field(pattern=r"^[^\x00]*$")],
    Check.NOT_A_SHELL_LINE: [BeforeValidator(_argument_list)],
    Check.NOT_EMPTY: [Field(min_length=1)],
    Check.MAY_BE_BLANK: [BeforeValidator(_none_is_empty)],
}
# What must hold between the settings of one section.
_WHOLES: dict[type[Section], Callable[[Any], None]] = {
    PolicySettings: _thresholds_in_order,
    Rule: _says_when_and_what,
    VectorGroupSettings: _members_suit_the_combiner,
}
PROFILE = _model_of(Profile)
