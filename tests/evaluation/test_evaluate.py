"""`guardctl evaluate` on a tiny generated corpus. Its figures test the code, not the product."""

import json
import math
import subprocess

import pytest

from substitution_guard.evaluation.chimeras import WEEK, Setting
from substitution_guard.evaluation.corpus import find_sets
from substitution_guard.evaluation.cuts import blurred, count_keys, key_windows
from substitution_guard.evaluation.folds import OTHER_STUDY, Case, Fold, FoldMaker
from substitution_guard.evaluation.intervals import intervals
from substitution_guard.evaluation.protocols import PROTOCOLS
from substitution_guard.evaluation.replaying import keys_until
from substitution_guard.evaluation.states import TASKS
from substitution_guard.evaluation.tallies import Tally, alarm_figures, equal_error, speed_figures
from substitution_guard.evaluation.training.catalogue import RECIPES
from substitution_guard.evaluation.training.recipe import TooFewPeople
from substitution_guard.evaluation.training.typing import prior as typing_building
from substitution_guard.events import Command, Key, Motion, Move, Tap, Touch, Wifi
from substitution_guard.groups.pointer.prior import PointerPrior

from ..engine.test_fusion_of_groups import together
from ..generated.apps import DAY, MONDAY, Worker
from ..generated.mobility import Resident
from ..generated.pointer import Hand
from ..generated.typing import OWNER, STRANGER, Typist
from ..rigs.processes import children, is_running
from ..support import profile_from, wait_for, write_trace


def write_person(folder, **parts):
    for part, traces in parts.items():
        (folder / part).mkdir(parents=True)
        for name, events in traces.items():
            write_trace(folder / part / f"{name}.jsonl", events)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    for n, typist in enumerate((OWNER, STRANGER)):
        sizes = {1: 1100, 2: 3000}  # Backwards, the last sitting must mature a model.
        later = {f"s{s}-free": typist.events(sizes[s], s, MONDAY + 30 * s * DAY) for s in sizes}
        write_person(
            root / f"typing-x/u{n}",
            enroll={"s0": typist.events(4000, device="laptop")},
            owner=later,
        )
        worker, other = Worker.generate(1 + n), Worker.generate(2 - n)
        write_person(
            root / f"commands-x/u{n}",
            enroll={"first": worker.commands(3000)},
            owner={"a": worker.commands(100, seed=1)},
            impostor={"b": other.commands(100, seed=1)},
        )
        write_person(
            root / f"apps-x/u{n}",
            enroll={"first": worker.focus(1500)},
            owner={"a": worker.focus(100, MONDAY + 30 * DAY, seed=1)},
        )
        resident = Resident.generate(n)
        days = {f"day{d}": resident.days(1, MONDAY + (8 + d) * DAY, 1200, seed=d) for d in range(2)}
        write_person(
            root / f"places-x/u{n}", enroll={"a": resident.days(8, every=1200)}, owner=days
        )
        hand, other = Hand.generated(1 + 4 * n), Hand.generated(5 - 4 * n)
        write_person(
            root / f"pointer-x/u{n}",
            enroll={"a": hand.events(1200, seed=0, rate=60)},
            owner={f"b{s}": hand.events(120, seed=s, rate=60) for s in (1, 2)},
            impostor={"c": other.events(200, seed=1, rate=60)},
        )
        both = (
            together(typist.events(500, s, MONDAY), hand.events(90, s, 60, MONDAY)) for s in (0, 1)
        )
        write_person(root / f"desk-x/u{n}", enroll={"a": next(both)}, owner={"b": next(both)})
    return root


def test_every_protocol_runs_and_tells_very_different_people_apart(guard, corpus, tmp_path):
    options = ("--jobs", "1", "--figures", tmp_path / "figures")
    done = guard.ctl("evaluate", corpus, *options, "--json")
    assert "Warning" not in done.stderr  # As matplotlib gives when the legend crowds the axes out.
    results = {result["protocol"]: result for result in json.loads(done.stdout)["results"]}
    phones = (Touch, Tap, Motion)  # test_phone.py has theirs.
    wanted = [name for name in PROTOCOLS if PROTOCOLS[name].kind not in phones]
    assert list(results) == wanted
    assert "too few other people" in results.pop("other-study")["skipped"]
    for task in TASKS:  # Holds alone raise no alarm, for the owner or for anybody else.
        assert results.pop(f"states-{task}")["never_caught"] == 1
        assert results[f"learning-{task}"]["false_alarms"] == 0
    assert results.pop("learning-figures")["caught"] > results.pop("learning-commands")["caught"]
    assert results["daily"]["episode_rate"] == results["daily-learning"]["episode_rate"] == 0
    for name in ("prompts-pointing", *(n for n in wanted if n.startswith(("first-", "visits-")))):
        assert results.pop(name)["false_alarms"] == 0
    # These stop only those who come late enough: 3 of the 7 pauses are under four minutes.
    late = {
        n: results.pop(n)["caught"] for n in wanted if n.startswith(("timeout", "prompts-taps"))
    }
    assert (late["timeout-4m"], late["prompts-taps"]) == pytest.approx((4 / 7, 2 / 7))
    assert results.pop("curve-0.01")["caught"] < results["curve-0.3"]["caught"]
    assert [results[f"learnt-keys-{n}"]["owner_asked"] for n in (100, 2400)] == [1, 0]
    # With two people, nobody is left to be a stranger to both.
    for name in ("evening-others", "partner", "partner-away"):
        assert "never_caught" not in results.pop(name)
    for name, result in results.items():
        assert result["people"] == 2, name
        assert result["auc"] > 0.95 if "auc" in result else result["never_caught"] == 0, name
    takeover = results["takeover"]
    assert (takeover["false_alarms"], takeover["attacks"]) == (0, 2)
    fewest, most = takeover["intervals"]["median_keys"]
    assert 20 <= fewest <= takeover["median_keys"] <= most <= 60
    assert (results["desk"]["chimeric"], takeover["chimeric"]) == (True, False)
    assert results["drift"]["before"]["what"] == "learning off"
    for name in ("roc.png", "keys-to-lock.png", "prompts.png"):
        assert (tmp_path / "figures" / name).read_bytes().startswith(b"\x89PNG")
    assert not guard.home.exists()


def test_the_profile_is_the_one_measured_and_the_table_fits_a_terminal(guard, corpus):
    options = ("--protocol", "takeover", "--protocol", "desk", "--profile", "observe")
    shown = guard.ctl("evaluate", corpus / "typing-x", *options).stdout
    assert "100.0%" in shown
    assert "Skipped desk (x): it needs sets of commands" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_no_worker_outlives_a_kill(processes, corpus):
    command = ("guardctl", "evaluate", corpus / "typing-x", "--jobs", "1")
    evaluating = processes.start(*command, stderr=subprocess.PIPE)
    assert evaluating.stderr.readline().startswith(b"1/")
    workers = children(evaluating.pid)
    assert workers
    evaluating.kill()
    wait_for(lambda: not any(map(is_running, workers)), "the workers to end")


def test_bad_input_is_named(guard, corpus, tmp_path):
    assert "no traces" in guard.ctl("evaluate", tmp_path, status=2).stderr
    assert (
        "mean takeover" in guard.ctl("evaluate", corpus, "--protocol", "takover", status=2).stderr
    )
    write_person(tmp_path / "set/u1", enroll={"a": OWNER.events(50)}, owner={"b": []})
    (tmp_path / "set/u1/owner/b.jsonl").write_text(json.dumps({"kind": "key"}))
    assert "b.jsonl, line 1" in guard.ctl("evaluate", tmp_path, status=2).stderr


def test_nobody_who_is_scored_is_in_the_prior(tmp_path, monkeypatch):
    for n in range(8):  # Each is known by how much they typed.
        typed = Typist(n, 0.08, 0.15).events(100 * (n + 1))
        folder = tmp_path / typing_building.BUILT_FROM[n // 6] / f"u{n}"
        write_person(folder, enroll={"a": typed}, owner={"b": []})
    sets = find_sets(tmp_path)
    (scored,) = (data for data in sets if data.name != OTHER_STUDY)
    with pytest.raises(TooFewPeople):
        FoldMaker(sets, map).of(scored)

    def remember(studies):
        return {round(len(person.sittings) / 100) - 1 for study in studies for person in study}

    monkeypatch.setitem(RECIPES, "typing", [typing_building.RECIPE._replace(build=remember)])

    def split(people):
        folds = FoldMaker(sets, map, people=people).of(scored)
        return [({int(p.name[1:]) for p in fold.people}, fold.priors[Key]) for fold in folds]

    held_out = ({2, 5}, {0, 1, 3, 4, 6, 7})
    assert split("all") == [({0, 3}, {1, 2, 4, 5, 7}), ({1, 4}, {0, 2, 3, 5, 6}), held_out]
    assert split("held-out") == [held_out]
    assert split("tuning") == [({0, 3}, {1, 4, 7}), ({1, 4}, {0, 3, 6})]
    assert [p.priors[Key] for p in FoldMaker(sets, map).from_another_study(scored)] == [{6, 7}]


@pytest.mark.slow
def test_samples_are_cut_under_the_prior_of_their_panel(corpus):
    (data,) = find_sets(corpus / "pointer-x")
    fewer_parts = PointerPrior({"path": PointerPrior.shipped().parts["path"]})

    def width(fold):
        (sampled,) = Case(fold, 0, profile_from("")).sampled(data.people[0].later[:1])
        strokes = sampled.samples["pointer"][0]
        return next(len(vector) for stroke in strokes for vector in stroke.vectors)

    assert width(Fold(data.people)) > width(Fold(data.people, ("x",), {Move: fewer_parts}))


def test_an_interval_is_over_people_however_many_attacks_each_met():
    def interval(people, attacks):
        tallies = [
            Tally(exposure=1, lasted=[(9, math.inf)[n % 2]] * attacks) for n in range(people)
        ]
        return intervals(tallies, lambda some: alarm_figures(some, per=1))["caught"]

    assert interval(100, 1) == pytest.approx([0.4, 0.6], abs=0.02)
    assert interval(100, 20) == interval(100, 1)


def test_blurring_hides_the_tick_and_keeps_time_in_order():
    ticks = [Command(n // 2 / 64, "ls") for n in range(1000)]
    times = [event.t for event in blurred(ticks, 1 / 64)]
    assert times == sorted(set(times))
    assert max(abs(t - event.t) for t, event in zip(times, ticks, strict=True)) <= 1 / 128


def test_a_chimera_keeps_its_pace_and_its_weekdays(corpus):
    sets = {data.group.name: data.people[0] for data in find_sets(corpus)}
    start = MONDAY + 100 * DAY + 3 * 3600
    setting = Setting(sets["apps"], sets["mobility"], start)
    commands, places = setting.enrolment()
    assert commands[0].t == start - 4 * WEEK < commands[-1].t < start
    assert (places[0].t - MONDAY) % WEEK == 0
    assert start - WEEK <= places[-1].t <= start
    events = list(setting.under(OWNER.events(2500, start=start), 0))
    for kind, every in ((Command, 20), (Wifi, 300)):
        first, second, *_ = (event.t for event in events if type(event) is kind)
        assert second - first == pytest.approx(every)


def test_figures_by_hand():
    assert equal_error([0.9, 0.8, 0.7, 0.2], [0.1, 0.15, 0.3, 0.75]) == 0.25
    assert equal_error([0.5], [0.5]) == 0.5
    tallies = [Tally(false_alarms=1, exposure=300, lasted=[10, math.inf]), Tally(exposure=100)]
    figures = alarm_figures(tallies, per=1000)
    assert (figures["false_alarm_rate"], figures["never_caught"]) == (2.5, 0.5)
    speed = {"median_keys": 300, "mean_keys": 440, "caught_by_200": 1 / 3}
    assert speed_figures([20, 300, math.inf], most=1000) == speed
    typed = OWNER.events(250)
    assert [count_keys(window) for window in key_windows(typed, 100)] == [100, 100]
    assert keys_until(typed, [[event.t for event in typed if event.down][41]]) == 42
