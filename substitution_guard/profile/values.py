"""The kinds of value that a profile holds, each with its checks."""

from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from ..classifiers.members import BUILT_IN, MEMBERS
from ..durations import seconds
from ..errors import suggest
from ..fusion.ensemble import COMBINERS
from ..fusion.rules import RULES

_USELESS_RULE = "exclusive_vote"


def between(shortest: str, longest: str) -> AfterValidator:
    def check(duration: float) -> float:
        if not seconds(shortest) <= duration <= seconds(longest):
            raise ValueError(f"expected a duration from {shortest} to {longest}")
        return duration

    return AfterValidator(check)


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


def _argument_list(value: object) -> object:
    if isinstance(value, str):
        raise ValueError("expected an argument list such as [i3lock, --nofork], not a shell line")
    return value


# A list whose items are all commented out reads as nothing.
may_be_blank = BeforeValidator(lambda value: [] if value is None else value)

Duration = Annotated[
    float, BeforeValidator(seconds), WithJsonSchema({"type": ["string", "number"]})
]
Confidence = Annotated[float, Field(ge=0, le=1)]
Names = Annotated[list[str], may_be_blank]
Argument = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Program = Annotated[list[Argument], Field(min_length=1), BeforeValidator(_argument_list)]
Fuser = Annotated[str, _one_of(RULES), _listed(RULES)]
Combiner = Annotated[str, _one_of(COMBINERS), _listed(COMBINERS)]
Member = Annotated[str, _one_of([BUILT_IN, *MEMBERS]), _listed([BUILT_IN, *MEMBERS])]
