"""How a setting is declared, and a section of them as a frozen value that needs no pydantic."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from enum import Enum, auto
from typing import Annotated, Any, ClassVar, Self, get_args, get_origin


@dataclass(frozen=True)
class Between:
    least: float
    most: float


@dataclass(frozen=True)
class Duration:
    shortest: str
    longest: str


class Check(Enum):
    """What a value must be beyond its type. `storage.profile_files.validation` sees to it."""

    FUSER = auto()
    MEMBER = auto()
    COMBINER = auto()
    ARGUMENT = auto()
    NOT_A_SHELL_LINE = auto()
    NOT_EMPTY = auto()
    MAY_BE_BLANK = auto()


def about(description: str, **options: Any) -> Any:
    """These descriptions make docs/profiles.md's table, and the schema for editors."""
    if isinstance(options.get("default"), list):
        options["default_factory"] = options.pop("default").copy
    return field(metadata={"description": description}, **options)


@dataclass(frozen=True)
class Section:
    """It is read as the pydantic model that is made from it would be."""

    # What the schema says of it.
    summary: ClassVar[str | None] = None

    @classmethod
    def from_valid(cls, dump: Mapping[str, Any]) -> Self:
        """Rebuild it from the dump of one that has been validated. Unknown keys are left out."""
        known = (one for one in fields(cls) if one.name in dump)
        return cls(**{one.name: _rebuilt(one.type, dump[one.name]) for one in known})

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return ((one.name, getattr(self, one.name)) for one in fields(self))

    def model_dump(self, include: Collection[str] | None = None) -> dict[str, Any]:
        return {k: value for k, value in asdict(self).items() if include is None or k in include}

    def model_copy(self, update: Mapping[str, Any]) -> Self:
        return replace(self, **update)


def _rebuilt(kind: Any, value: Any) -> Any:
    if get_origin(kind) is Annotated:
        return _rebuilt(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [_rebuilt(get_args(kind)[0], item) for item in value]
    return kind.from_valid(value) if is_dataclass(kind) else value  # type: ignore[union-attr]


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        # A section whose lines are all commented out changes nothing.
        if isinstance(base.get(key), dict) and isinstance(value, dict | None):
            merged[key] = overlay(base[key], value or {})
        else:
            merged[key] = value
    return merged
