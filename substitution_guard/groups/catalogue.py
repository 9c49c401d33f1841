"""Every group, in the order in which they are shown."""

from . import apps, mobility, pointer, typing

GROUPS = {
    spec.name: spec
    for spec in (
        typing.SPEC,
        pointer.SPEC,
        apps.SPEC,
        mobility.SPEC,
    )
}
