"""A stored alarm in plain words: what led to it."""

from dataclasses import dataclass
from typing import Any

from ..groups.catalogue import GROUPS
from .causes import AlarmRecord, Kind, cause_of

# A smaller part of the doubt is not worth the reader's time.
SMALLEST_SHARE = 0.03
# Some classifiers dip by chance, so only those with this share of the strongest's push are told.
FAINTEST = 0.2
NO_GROUPS_DOUBT = "there had been a pause, and nobody was recognised after it"
EARLIER_SCORES = "it was unlike you a little earlier, though not at the very end"
# The words of a finding that found nothing, and of one that earlier versions stored.
SAYS_NOTHING = (" about as ", "timings strayed")


@dataclass(frozen=True)
class Reason:
    """What a group found, the weightiest first, and its share of the doubt."""

    group: str
    share: float
    findings: list[str]


def is_from_scores(alarm: AlarmRecord) -> bool:
    if "cause" in alarm:
        return bool(alarm["cause"] == Kind.SCORES)
    return alarm["reason"] in GROUPS  # All that format 1 says of it.


def reasons(alarm: AlarmRecord) -> list[Reason]:
    total = sum(cause["doubt"] for cause in alarm["causes"])
    return [
        Reason(cause["group"], cause["doubt"] / total, _findings(cause, alarm))
        for cause in alarm["causes"]
        if cause["doubt"] > SMALLEST_SHARE * total
    ]


def _findings(cause: dict[str, Any], alarm: AlarmRecord) -> list[str]:
    if cause["group"] not in GROUPS:
        return [NO_GROUPS_DOUBT if is_from_scores(alarm) else alarm["reason"]]
    members = sorted(cause["members"], key=_push, reverse=True)
    findings = (
        _finding(member, cause["group"])
        for member in members
        if _push(member) > max(0.0, FAINTEST * _push(members[0]))
    )
    return list(dict.fromkeys(findings)) or [EARLIER_SCORES]


def _finding(member: dict[str, Any], group: str) -> str:
    if member["finding"] and not any(words in member["finding"] for words in SAYS_NOTHING):
        return str(member["finding"])
    return f"{GROUPS[group].subject.lower()} differed from yours in small ways"


def _push(member: dict[str, Any]) -> float:
    """Return how far a classifier moved its group's opinion toward a stranger."""
    return float(member["weight"] * (0.5 - member["u"]))


def summary(alarm: AlarmRecord) -> str:
    """Return each group's weightiest finding, in one line."""
    firsts = [] if is_from_scores(alarm) else [cause_of(alarm)]
    firsts += [reason.findings[0] for reason in reasons(alarm) if reason.group in GROUPS]
    return "; ".join(firsts) or f"{alarm['reason']} was unlike yours"
