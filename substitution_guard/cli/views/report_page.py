"""The report: one HTML page with no script, and nothing to fetch."""

import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ...engine.causes import AlarmRecord, ending
from ...engine.explanations import is_from_scores, reasons, summary
from ...engine.visit_wording import how_it_ended, what_was_done
from ...storage.history import Entry, Past
from ...storage.journal import Note
from .html import Child, bullets, faint, table, table_row, tag
from .journal import told
from .report_days import timeline
from .wording import acted, counted, local_time, maturity

DAY = 86_400
# The chart's plotting area, and the margins for its labels.
WIDE, HIGH, LEFT, TOP = 840, 200, 40, 14
COLUMNS = 280
TICKS = 5

_STYLE = """
:root { color-scheme: light dark; --ink: #1d2530; --faint: #5c6878; --rule: #d8dde5;
  --paper: #fff; --line: #1769c4; --warn: #a85f00; --bad: #c42b2b }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e8ef; --faint: #9aa6b6; --rule: #343d4a;
  --paper: #151a21; --line: #6fb1ff; --warn: #f0ad4e; --bad: #ff7b72 } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 900px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: 0 } h2 { margin: 2.2rem 0 .4rem } h3 { margin: 1.2rem 0 .2rem }
p, ul { margin: .3rem 0 } ul { padding-left: 1.2rem } .faint, summary { color: var(--faint) }
table { border-collapse: collapse; width: 100% } tr:target { outline: 2px solid var(--bad) }
th, td { text-align: left; vertical-align: top; padding: .35rem .8rem .35rem 0;
  border-bottom: 1px solid var(--rule) }
th, td:first-child, .whole { overflow-wrap: normal } .scroll { overflow-x: auto }
svg { width: 100%; min-width: 600px } svg text { font-size: 12px; fill: var(--faint) }
.grid { stroke: var(--rule) } .range { stroke: var(--line); stroke-width: 3; opacity: .35 }
.mean { stroke: var(--line); stroke-width: 3; stroke-linecap: round }
.challenge { stroke: var(--warn); stroke-dasharray: 5 4 }
.lock { stroke: var(--bad); stroke-dasharray: 5 4 } .alarm { fill: var(--bad) }
.use { stroke: var(--line); stroke-width: 10; opacity: .55 } .visit { fill: var(--warn) }
.passed { fill: var(--paper); stroke: var(--ink); stroke-width: 1.5 }
.section { margin-top: 1.4rem }
summary h2 { display: inline; font-size: 1.15rem; color: var(--ink) }
"""


def report_page(facts: dict[str, Any], past: Past) -> str:
    """`facts` is what `guardctl report --json` prints."""
    style = Element("style")
    style.text = _STYLE
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "Substitution Guard report"),
        style,
    )
    body = tag(
        "body",
        tag("h1", "Substitution Guard"),
        faint(
            f"Written {local_time(facts['t'])}. State: {facts['state']}. "
            f"Profile: {facts['profile']}. This page shows when you use the machine."
        ),
        *timeline(past),
        *_visits(past.visits),
        *_alarms(past.alarms),
        *_groups(facts["stored"]["groups"], past.entries),
        _folded(*_confidence(past, facts["thresholds"])),
        _folded(*_journal(past.journal_proper)),
        _folded(*_stored(facts["stored"], facts["files"])),
    )
    page = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n"


def _folded(heading: Element, *rest: Element) -> Element:
    return tag("details", tag("summary", heading), *rest, class_="section")


def _visits(visits: list[Note]) -> Iterator[Element]:
    yield tag("h2", "While you were away")
    if not visits:
        yield tag("p", "Nobody was here who was not recognised.")
        return
    rows = (
        table_row(
            (
                tag("div", local_time(visit["t"]), faint(visit["id"])),
                what_was_done(visit),
                how_it_ended(visit),
            ),
            id=f"visit-{visit['id']}",
        )
        for visit in reversed(visits)
    )
    yield table(("When", "What", "How it ended"), rows)
    yield tag(
        "p", "To say whose one was: ", tag("code", "guardctl answer not-me ID"), class_="faint"
    )


def _confidence(past: Past, thresholds: dict[str, float]) -> Iterator[Element]:
    yield tag("h2", "Confidence over time")
    if not (scores := [entry for entry in past.entries if entry.u is not None]):
        yield tag("p", "No scores yet. They begin after a few sentences.")
        return
    yield faint(
        "1 is you, and 0 a stranger. Each dot is a mean, and its tail reaches the lowest value. "
        "The dashed lines are today's thresholds, and the red dots are alarms."
    )
    times = [entry.t for entry in scores] + [alarm["t"] for alarm in past.alarms]
    first, last = min(times), max(times)
    yield _chart(scores, past.alarms, thresholds, min(first, last - 60), last)
    if last - first > 2 * DAY:
        yield tag("h3", "The last 24 hours of it")
        yield _chart(scores, past.alarms, thresholds, last - DAY, last)


def _x(share: float) -> str:
    return f"{LEFT + WIDE * share:.1f}"


def _y(confidence: float) -> str:
    return f"{TOP + HIGH * (1 - confidence):.1f}"


def _axes(thresholds: dict[str, float], start: float, end: float) -> list[Element]:
    def across(level: float, style: str) -> Element:
        return tag("path", d=f"M{LEFT} {_y(level)}h{WIDE}", class_=style)

    parts = []
    for level in (0, 0.5, 1):
        label = tag("text", f"{level:g}", x=LEFT - 8, y=_y(level), dy=4, text_anchor="end")
        parts += [across(level, "grid"), label]
    form = "%b %d" if end - start > TICKS * DAY else "%a %H:%M" + ":%S" * (end - start < 600)
    for tick in range(TICKS + 1):
        when = time.strftime(form, time.localtime(start + (end - start) * tick / TICKS))
        anchor = {0: "start", TICKS: "end"}.get(tick, "middle")
        parts.append(tag("text", when, x=_x(tick / TICKS), y=_y(0), dy=22, text_anchor=anchor))
    for name in ("challenge", "lock"):
        if level := thresholds[f"{name}_below"]:
            label = tag("text", f"{name} below {level:g}", x=LEFT + 4, y=_y(level), dy=-4)
            parts += [across(level, name), label]
    return parts


def _chart(
    scores: list[Entry],
    alarms: list[AlarmRecord],
    thresholds: dict[str, float],
    start: float,
    end: float,
) -> Element:
    parts = _axes(thresholds, start, end)
    columns = defaultdict(list)
    for score in scores:
        if score.t >= start:
            columns[round(COLUMNS * (score.t - start) / (end - start))].append(score.confidence)
    tops = [(f"M{_x(at / COLUMNS)} {_y(fmean(seen))}", min(seen)) for at, seen in columns.items()]
    parts.append(tag("path", d="".join(f"{top}V{_y(low)}" for top, low in tops), class_="range"))
    parts.append(tag("path", d="".join(f"{top}h0" for top, _ in tops), class_="mean"))
    for alarm in alarms:
        if alarm["t"] >= start:
            at = {"cx": _x((alarm["t"] - start) / (end - start)), "cy": _y(alarm["confidence"])}
            dot = tag("circle", tag("title", summary(alarm)), r=5, class_="alarm", **at)
            parts.append(tag("a", dot, href=f"#alarm-{alarm['id']}"))
    box = f"0 0 {LEFT + WIDE + 10} {TOP + HIGH + 30}"
    chart = tag("svg", *parts, viewBox=box, role="img", aria_label="Confidence over time")
    return tag("div", chart, class_="scroll")


def _alarms(alarms: list[AlarmRecord]) -> Iterator[Element]:
    yield tag("h2", "Prompts and locks")
    if not alarms:
        yield tag("p", "None.")
        return
    rows = (
        table_row(
            (
                tag("div", local_time(alarm["t"]), faint(alarm["id"])),
                tag("span", f"{acted(alarm)} at {alarm['confidence']:.2f}", class_="whole"),
                tag("div", *_why(alarm)),
                tag("span", ending(alarm), class_="whole"),
            ),
            id=f"alarm-{alarm['id']}",
        )
        for alarm in reversed(alarms)
    )
    yield table(("When", "Action", "Why", "How it ended"), rows)


def _journal(journal: list[Note]) -> Iterator[Element]:
    yield tag("h2", "Journal")
    yield faint("All that weakened or tested the guard.")
    rows = (table_row((local_time(noted["t"]), told(noted))) for noted in reversed(journal))
    yield table(("When", "What"), rows)


def _why(alarm: AlarmRecord) -> Iterator[Child]:
    if not (is_from_scores(alarm) and reasons(alarm)):
        yield summary(alarm)
        return
    for reason in reasons(alarm):
        yield tag("b", f"{reason.group}, {reason.share:.0%} of the doubt")
        yield bullets(reason.findings)


def _groups(groups: list[dict[str, Any]], entries: list[Entry]) -> Iterator[Element]:
    rows, scores = [], defaultdict(list)
    for entry in entries:
        if entry.u is not None:
            scores[entry.what].append(entry.u)
    for group in (one for one in groups if one["progress"]):
        given = scores[group["name"]]
        bar = tag("progress", value=f"{min(group['progress'], 1):.3f}")
        grown = tag("span", bar, f" {maturity(group['progress'])}")
        mean = f"{fmean(given):.2f}" if given else "-"
        rows.append(table_row((group["name"], grown, f"{len(given):,}", mean)))
    yield tag("h2", "What it has learnt")
    if not rows:
        yield tag("p", "Nothing yet.")
        return
    yield faint("A group counts for little until it is learnt. Over 0.5 it speaks for you.")
    yield table(("Group", "Progress", "Scores", "Mean confidence"), rows)


def _stored(stored: dict[str, Any], files: list[str]) -> Iterator[Element]:
    yield tag("h2", "All that is stored about you")
    yield tag(
        "p", "None of it leaves this machine. ", tag("code", "guardctl forget"), " deletes it."
    )
    for group in (one for one in stored["groups"] if one["bytes"]):
        yield tag("h3", f"{group['name']} ({group['bytes'] / 1000:,.0f} kB)")
        yield tag("p", group["holds"])
        if group["devices"]:
            yield tag("p", "The names of these devices:")
            yield bullets(group["devices"])
        if arrays := group["arrays"]:
            shapes = (table_row((k, " by ".join(map(str, v)) or "1")) for k, v in arrays.items())
            title = tag("summary", counted(len(arrays), "array"))
            yield tag("details", title, table(("Array", "Size"), shapes))
    history = stored["history"]
    span = ""
    if history["first"] is not None:
        span = f", from {local_time(history['first'])} to {local_time(history['last'])}"
    yield tag("h3", "History")
    yield tag(
        "p",
        f"{counted(history['alarms'], 'alarm')} with reasons, and the times of "
        f"{history['entries']:,} scores, locks and unlocks{span}. No input.",
    )
    yield from (tag("h3", "Other"), bullets(stored["other"]), tag("h3", "Files"), bullets(files))
