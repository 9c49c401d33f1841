"""Why an alarm was raised."""

from typing import Any

Alarm = dict[str, Any]

GROUPS = ("typing", "pointer", "apps", "mobility")


def is_from_scores(alarm: Alarm) -> bool:
    """Others, such as a new keyboard, are raised whatever the confidence."""
    return alarm["reason"] in GROUPS
