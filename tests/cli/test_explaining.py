"""From the groups' findings to `history`, `explain`, `report` and `demo`."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from substitution_guard.engine import policy
from substitution_guard.engine.causes import ending
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.explanations import reasons, summary
from substitution_guard.engine.reports import describe_causes
from substitution_guard.profile.files import load_profile

from ..generated.apps import DAY, MONDAY, Worker
from ..generated.mobility import Place, Resident
from ..generated.pointer import Hand
from ..generated.typing import OWNER, STRANGER
from ..support import enrolled, wait_for


def findings(taught, seen):
    """Return what is said of the first alarm, or else of the doubt at the end."""
    profile = load_profile()
    engine = Engine(enrolled(taught), profile, learns=False)
    for _, action in policy.replay(engine, seen):
        if action:
            break
    (reason,) = reasons({"reason": "typing", "causes": describe_causes(engine)})
    return reason.findings


def test_the_pointer_names_the_part_of_the_stroke_that_changed():
    slow_clicks = replace(Hand(), hold=0.3, settle=0.5, departure=0.9, repeat_gap=0.2)
    found = findings(Hand().events(1100), slow_clicks.events(150, seed=1))
    assert "click" in found[0]
    assert not any("wheel" in finding for finding in found)


def test_apps_count_new_programs_without_naming_them():
    seen = Worker.generate(2).focus(100, start=MONDAY + 21 * DAY)
    found = " ".join(findings(Worker.generate(1).focus(2500), seen))
    used, new = map(int, re.search(r"of the (\d+) applications .* used (\d+)", found).groups())
    assert 0 < new <= used <= len({use.id for use in seen})
    assert "program-" not in found


def test_mobility_tells_a_strange_place_from_a_strange_hour():
    resident = Resident.generate(1)
    taught, night = resident.days(14, sources=["wifi"]), MONDAY + 14 * DAY
    abroad = Place(50_000, 50_000).stay(night, 3, sources=["wifi"])
    assert findings(taught, abroad) == ["an unfamiliar place"]
    # That alone is too little to raise any doubt.
    (model,) = enrolled(taught).groups["mobility"].models
    watch = model.watch()
    for sighting in model.sampler().cut(resident.work.stay(night, 3, sources=["wifi"])):
        watch.judge(sighting)
    assert {"at this time" in finding for finding in watch.findings().values()} == {True}


def member(name, u, weight, finding):
    return {"name": name, "u": u, "weight": weight, "finding": finding}


def test_reasons_come_by_real_contribution_and_leave_out_what_agreed():
    typing = [
        member("gap", 0.0, 0.5, "light"),
        member("hold", 0.9, 1, "as usual"),
        member("flight", 0.2, 2, "heavy"),
        member("pga", 0.3, 1, None),
        member("shift", 0.45, 1, "a chance dip"),
    ]
    causes = [
        {"group": "typing", "doubt": 3.0, "members": typing},
        {"group": "mobility", "doubt": 1.0, "members": [member("place", 0.1, 1, "elsewhere")]},
    ]
    alarm = {"reason": "mobility", "causes": causes}
    first, second = reasons(alarm)
    assert first.findings == ["heavy", "light", "the typing differed from yours in small ways"]
    assert (first.share, second.share) == (0.75, 0.25)
    assert summary(alarm) == "heavy; elsewhere"
    assert summary({"reason": "a new keyboard", "causes": []}) == "a new keyboard"


@pytest.mark.parametrize(
    ("ended", "prompt", "cleared_after", "told"),
    [
        (None, None, None, "no outcome yet"),
        ("passed", "passed", 6.2, "passed after 6s"),
        ("locked", "cancelled", 600, "locked (cancelled), unlocked after 10m"),
        ("could not lock", None, None, "could not lock"),
    ],
)
def test_an_ending_is_told(ended, prompt, cleared_after, told):
    assert ending({"ended": ended, "prompt": prompt, "cleared_after": cleared_after}) == told


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_a_real_alarm_is_listed_explained_and_reported(guard, tmp_path):
    device = '<script>alert(1)</script><img src="x">\x1b[2J\u202e'
    guard.enroll(OWNER.events(6000, device=device))
    assert guard.ctl("history").stdout.endswith("enrolled: typing\n\nno alarms\n")
    guard.ctl("explain", status=1)
    guard.set_profile(response={"lock_command": ["sleep", "600"]})
    guard.start()
    own = OWNER.events(100, sitting=1, device=device)
    guard.feed(own + STRANGER.events(200, start=own[-1].t + 1, device=device))
    alarm = wait_for(lambda: (last := guard.status()["last_alarm"])["ended"] and last, "the lock")

    listed = guard.ctl("history", "--since", "1h").stdout
    assert re.search(rf"{alarm['id']} .* typing: locked", listed)
    (told,) = guard.json_lines("explain", alarm["id"][:3])
    assert told["lead_up"][0] > 0.95 and told["lead_up"][-1] == alarm["confidence"]
    explained = guard.ctl("explain").stdout
    assert "100% of the doubt came from typing" in explained
    assert told["summary"] in " ".join(explained.split())
    assert max(map(len, (listed + explained).splitlines())) <= 80
    assert "no alarm has the ID" in guard.ctl("explain", "zzz", status=2).stderr

    file = tmp_path / "report.html"
    file.touch(0o644)
    guard.ctl("report", file)
    assert file.stat().st_mode & 0o777 == 0o600
    page = Page(file.read_text())
    assert '<script>alert(1)</script><img src="x">\\x1b[2J\\u202e' in page.text
    assert told["summary"] in page.text
    assert page.tags.count("circle") == 2  # On the day, and on the confidence.
    assert not {"script", "img", "link"}.intersection(page.tags)
    links = [value for name, value in page.attributes if name in ("href", "src")]
    ids = {f"#{value}" for name, value in page.attributes if name == "id"}
    assert f"#alarm-{alarm['id']}" in set(links) <= ids


def test_a_report_needs_no_data_and_names_a_place_that_it_cannot_write(guard, tmp_path):
    assert "No scores yet" in guard.ctl("report", "-").stdout
    assert "No such file" in guard.ctl("report", tmp_path / "no/r.html", status=2).stderr


def test_the_demo_goes_from_the_owners_work_to_the_notice_and_stores_nothing(guard):
    shown = guard.ctl("demo").stdout
    story = (
        "generated.* The owner works.* The owner was asked 0 times.* A visitor .* Is it you.*"
        r" Someone was here .* about \d+ keys and \d+ clicks? over .* in firefox, terminal"
    )
    assert re.search(story, " ".join(shown.split()))
    assert max(map(len, shown.splitlines())) <= 80
    keys = int(re.search(r"stopped after \d+ clicks? and (\d+) keys", shown)[1])
    (relaxed,) = guard.json_lines("demo", "--profile", "relaxed")
    last = relaxed["steps"][-1]
    assert keys <= last["keys"] and last["alarm"]["confidence"] < 0.05
    assert last["who"] == "intruder"
    assert "never asks" in " ".join(guard.ctl("demo", "--profile", "observe").stdout.split())
    assert not guard.home.exists()
