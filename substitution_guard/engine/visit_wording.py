"""A stored visit in plain words."""

from typing import Any

from ..durations import spoken


def what_was_done(visit: dict[str, Any]) -> str:
    counts = (
        ("about {} keys", visit["keys"]),
        ("{} click" + "s" * (visit["clicks"] != 1), visit["clicks"]),
    )
    done = " and ".join(words.format(count) for words, count in counts if count) or "scrolling"
    where = f", in {', '.join(visit['apps'])}" if visit["apps"] else ""
    return f"{done} over {spoken(max(1, visit['seconds']))}{where}"


def how_it_ended(visit: dict[str, Any]) -> str:
    told = f"stopped by alarm {visit['alarm']}" if visit["alarm"] else "left before any prompt"
    return f"{told}; that was {visit['answer']}" if "answer" in visit else told
