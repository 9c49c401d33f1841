"""Every group, in the order in which they are shown."""

from . import apps, gait, mobility, pointer, touch, typing

GROUPS = {
    spec.name: spec
    for spec in (
        typing.SPEC,
        pointer.SPEC,
        touch.SPEC,
        gait.SPEC,
        apps.SPEC,
        mobility.SPEC,
    )
}
