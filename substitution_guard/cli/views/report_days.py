"""The report's timeline: a row for each day, with its use, absences, visits and prompts."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from xml.etree.ElementTree import Element

from ...engine.explanations import summary
from ...engine.visit_wording import what_was_done
from ...storage.history import UNLOCKED, Past
from .html import faint, tag
from .wording import counted

# The lock timeout that the guard is compared with. A pause as long is also drawn as an absence.
TIMEOUT = 120
HOURS, LEFT, WIDE, RIGHT, ROW, TOP = 24, 90, 670, 130, 22, 22
MOST_DAYS = 31


@dataclass
class Day:
    # From and to, in hours of the local day.
    use: list[list[float]] = field(default_factory=list)
    # The style, the hour, the words and the anchor of each.
    marks: list[tuple[str, float, str, str]] = field(default_factory=list)
    prompts: int = 0
    timeouts: int = 0


def days_of(past: Past) -> dict[date, Day]:
    days: dict[date, Day] = defaultdict(Day)
    last, has_unlocked = 0, True
    for entry in past.entries:
        if entry.what == UNLOCKED:
            has_unlocked = True
        if not entry.in_use:
            continue
        # An unlock is asked for either way, so only a pause without one counts.
        has_timed_out = (entry.pause or 0) >= TIMEOUT and not has_unlocked
        if entry.t - last < 30 and not entry.pause and entry.t >= last:
            continue  # Far less than a pixel.
        day, hour = _when(entry.t)
        use = days[day].use
        if use and entry.t - last >= 0 and _is_unbroken(entry.pause, entry.t - last, has_unlocked):
            use[-1][1] = hour
        else:
            use.append([hour, hour])
        days[day].timeouts += has_timed_out
        last, has_unlocked = entry.t, False
    for alarm in past.alarms:
        day, hour = _when(alarm["t"])
        style = "passed" if alarm["ended"] == "passed" else "alarm"
        days[day].marks.append((style, hour, summary(alarm), f"alarm-{alarm['id']}"))
        days[day].prompts += 1
    for visit in past.visits:
        day, hour = _when(visit["t"])
        days[day].marks.append(("visit", hour, what_was_done(visit), f"visit-{visit['id']}"))
    return dict(sorted(days.items(), reverse=True)[:MOST_DAYS])


def _is_unbroken(pause: int | None, gap: float, has_unlocked: bool) -> bool:
    """Use that gives no evidence leaves no entries, so a gap alone is an absence only if long."""
    return not has_unlocked and (pause or 0) < TIMEOUT and gap < 10 * TIMEOUT


def _when(t: float) -> tuple[date, float]:
    local = datetime.fromtimestamp(t)
    return local.date(), local.hour + local.minute / 60


def timeline(past: Past) -> Iterator[Element]:
    yield tag("h2", "Your days")
    if not (days := days_of(past)):
        yield tag("p", "Nothing yet. They are drawn once the guard has seen some use.")
        return
    prompts, timeouts = (sum(getattr(d, n) for d in days.values()) for n in ("prompts", "timeouts"))
    yield tag(
        "p",
        f"In {counted(len(days), 'day')} of use the guard asked ",
        tag("b", counted(prompts, "time")),
        ". A two-minute screen lock would have asked ",
        tag("b", counted(timeouts, "time")),
        ".",
    )
    parts = [*_axis(len(days))]
    for row, (day, seen) in enumerate(days.items()):
        parts += _row(TOP + ROW * (row + 0.5), day, seen)
    box = f"0 0 {LEFT + WIDE + RIGHT} {TOP + ROW * len(days) + 4}"
    chart = tag("svg", *parts, viewBox=box, role="img", aria_label="Use, visits and prompts by day")
    yield tag("div", chart, class_="scroll")
    yield faint(
        "Blue is use, and the gaps are absences. A ring is a prompt that was passed, and a red dot "
        "one that was not. An amber triangle is a visit that was not recognised."
    )


def _x(hour: float) -> str:
    return f"{LEFT + WIDE * hour / HOURS:.1f}"


def _axis(rows: int) -> Iterator[Element]:
    for hour in range(0, HOURS + 1, 3):
        yield tag("path", d=f"M{_x(hour)} {TOP}v{ROW * rows}", class_="grid")
        yield tag("text", f"{hour:02}:00", x=_x(hour), y=TOP - 8, text_anchor="middle")
    yield tag("text", "guard / timeout", x=LEFT + WIDE + RIGHT, y=TOP - 8, text_anchor="end")


def _row(y: float, day: date, seen: Day) -> Iterator[Element]:
    yield tag("text", time.strftime("%a %d %b", day.timetuple()), x=0, y=y + 4)
    # Each is a little longer than it was, so that a moment's use shows.
    spans = "".join(f"M{_x(start)} {y}H{_x(end + 0.04)}" for start, end in seen.use)
    yield tag("path", d=spans, class_="use")
    for style, hour, words, anchor in seen.marks:
        title = tag("title", words)
        if style == "visit":
            shape = tag("path", title, d=f"M{_x(hour)} {y - 1}l-6 -9h12z", class_=style)
        else:
            shape = tag("circle", title, cx=_x(hour), cy=y + 2, r=4, class_=style)
        yield tag("a", shape, href=f"#{anchor}")
    counts = f"{seen.prompts} / {seen.timeouts}"
    yield tag("text", counts, x=LEFT + WIDE + RIGHT, y=y + 4, text_anchor="end")
