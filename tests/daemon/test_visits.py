"""What the owner is told of visits that were not recognised. The people are generated."""

import pytest

from substitution_guard.control.icon import Choice
from substitution_guard.events import App, Button
from substitution_guard.platforms.linux.tray.icons import ICONS
from substitution_guard.platforms.linux.tray.view import view_of
from substitution_guard.storage.history import History, read_snapshot
from substitution_guard.storage.store import Contents, Store

from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import FEED, PIN
from ..support import as_lines

AWAY = 600


@pytest.fixture
def guard(simulated):
    simulated.start()
    simulated.ask("set_pin", new=PIN)
    simulated.play([App(0, "mail"), *OWNER.events(60, 1, start=1)])
    simulated.wait(AWAY)
    return simulated


def visits(guard):
    guard.ask("read_history")
    return read_snapshot(History(guard.paths.history).snapshot()).visits


def clicks(count):
    return [Button(2 * n + part / 10, "left", not part) for n in range(count) for part in (0, 1)]


def told(guard):
    return [body for summary, body in guard.machine.questions if summary == "Someone was here"]


def test_a_visit_that_reached_no_prompt_is_told_once_the_owner_is_verified(guard):
    began = guard.clock.wall()
    guard.play([*clicks(3), App(6, "files"), *clicks(3)])
    guard.wait(AWAY)
    (visit,) = visits(guard)
    assert (visit["keys"], visit["clicks"], visit["apps"]) == (0, 6, ["mail", "files"])
    assert (visit["t"], visit["ended"]) == (pytest.approx(began, abs=2), "left")
    assert (guard.status()["last_alarm"], told(guard)) == (None, [])

    guard.stop()
    guard.start()
    guard.play(OWNER.events(200, 2))
    (body,) = told(guard)
    assert "6 clicks over" in body and "in mail, files" in body
    assert len(visits(guard)) == 1


def test_a_visitor_who_shuts_the_machine_down_is_told_of_too(guard):
    guard.play(clicks(6))
    guard.stop()
    guard.clock.reboot()
    guard.start()
    guard.play(OWNER.events(200, 2))
    (body,) = told(guard)
    assert "6 clicks over" in body


def test_a_window_that_takes_the_focus_after_the_visitor_has_gone_is_not_theirs(guard):
    guard.play([*clicks(6), App(11, "files")])
    guard.wait(AWAY)
    guard.play([App(0, "updates"), *OWNER.events(100, 2, start=1)])
    assert [visit["apps"] for visit in visits(guard)] == [["mail", "files"]]


def test_a_few_strange_keys_are_told_though_the_owner_is_soon_back(guard):
    guard.machine.entries = [PIN]
    guard.play(OWNER.events(60, 2))
    guard.wait(30)
    guard.play(STRANGER.events(12))
    guard.wait(40)
    guard.play(OWNER.events(100, 3))
    assert [(visit["keys"], visit["ended"]) for visit in visits(guard)] == [(15, "left")]
    assert len(told(guard)) == 1


@pytest.mark.parametrize(
    ("events", "then"),
    [(OWNER.events(4, 2), AWAY), (OWNER.events(40, 2), AWAY), (clicks(2), AWAY), (clicks(8), 40)],
    ids=["a few keys", "recognised", "two clicks", "reading, and then typing"],
)
def test_the_owners_own_use_is_not(guard, events, then):
    guard.play(events)
    guard.wait(then)
    guard.play(OWNER.events(100, 3))
    assert (visits(guard), told(guard)) == ([], [])


def test_one_that_was_stopped_is_told_with_its_alarm_in_one_notice(guard):
    guard.machine.entries = ["0000"] * 3
    guard.play(STRANGER.events(15))
    guard.wait(60)
    assert guard.state() == "locked"
    guard.unlock()
    (visit,), (body,) = visits(guard), told(guard)
    assert (visit["ended"], visit["alarm"]) == ("alarm", guard.status()["last_alarm"]["id"])
    assert "did not look like yours" in body and "about 10 keys" in body


@pytest.mark.parametrize("choice", [Choice.ME, Choice.NOT_ME])
def test_the_menu_answers_for_it_and_the_notice_is_withdrawn(guard, choice):
    guard.play(clicks(6))
    guard.wait(AWAY)
    guard.play(OWNER.events(100, 2))
    assert (guard.machine.icon.has_question, guard.machine.withdrawn) == (True, 0)
    guard.machine.entries = [PIN]
    guard.choose(choice)
    assert (visits(guard)[0]["answer"], guard.machine.withdrawn) == (choice, 1)
    assert not guard.machine.icon.has_question
    assert len(guard.machine.prompts) == (choice is Choice.ME)


def test_the_icon_shows_how_far_learning_has_come(simulated):
    Store(simulated.paths.store).replace_models(Contents(generation=1))
    simulated.start()
    simulated.connect(FEED + as_lines(OWNER.events(1600)).encode())  # It stays, so it is not blind.
    simulated.wait(10)
    view = view_of(simulated.machine.icon)
    assert (view.icon, view.heading) == ("learning-2", "Learning, 55% done")
    assert view.icon in ICONS
