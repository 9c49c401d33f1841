"""Why an alarm was raised."""

from typing import Any

from ..groups.catalogue import GROUPS

Alarm = dict[str, Any]


def is_from_scores(alarm: Alarm) -> bool:
    """Others, such as a new keyboard, are raised whatever the confidence."""
    return alarm["reason"] in GROUPS
