"""What follows an alarm: the real daemon on a real bus, fed generated typists.

The notification server, the prompt and the locker are stand-ins.
"""

import json
import time

import pytest

from substitution_guard.errors import GuardError
from substitution_guard.events import App, Companion
from substitution_guard.storage.pin import hash_pin
from substitution_guard.storage.store import Store

from ..generated.typing import OWNER, STRANGER, injected
from ..rigs.guard import PIN, held_until
from ..rigs.pinentry import ScriptedPinentry
from ..support import wait_for


class Scene:
    def __init__(self, guard, bus, folder):
        self.guard, self.bus, self.pinentry = guard, bus, ScriptedPinentry(folder)
        self._unlocked, self._told = folder / "unlocked", folder / "outcomes"
        line = f'echo "$GUARD_OUTCOME/$GUARD_REASON/$GUARD_WRONG_PINS" >>{self._told}'
        response = {"lock_command": held_until(self._unlocked), "pinentry": self.pinentry.command}
        guard.set_profile(response=response | {"outcome_command": ["sh", "-c", line]})

    def start(self, has_pin=True):
        Store(self.guard.paths.store).write_facts({"pin": hash_pin(PIN) if has_pin else None})
        self.guard.start()

    def lock_out(self, *entries):
        """A stranger types, fails the prompt, and the owner unlocks at once."""
        self._unlocked.unlink(missing_ok=True)
        self.pinentry.will_enter(*entries)
        told = self.bus.notifications.count("Someone was here")
        self.guard.feed(STRANGER.events(200))
        self.guard.await_state("locked")
        self._unlocked.touch()
        wait_for(lambda: self.bus.notifications.count("Someone was here") > told, "the notice")

    def await_outcomes(self, *lines):
        wait_for(
            lambda: self._told.exists() and self._told.read_text().splitlines() == [*lines], lines
        )

    @property
    def answer(self):
        return self.guard.status()["last_alarm"].get("answer")


@pytest.fixture
def scene(bus, forked, tmp_path):
    return Scene(forked, bus, tmp_path)


def journal(guard):
    return json.loads(guard.ctl("history", "--json").stdout)["journal"]


def test_the_owner_is_told_and_only_the_pin_claims_the_alarm(scene):
    scene.start()
    scene.lock_out("0000", "1111")
    body = dict(scene.bus.notifier.shown)["Someone was here"]
    assert "The typing did not look like yours. 2 wrong PINs were tried." in body
    assert {"me": "That was me", "not me": "That was not me"} in scene.bus.notifier.buttons
    assert "guardctl guest" in scene.pinentry.shown

    scene.bus.notifier.press("me")  # By a guest, who cancels the prompt.
    wait_for(lambda: "The alarm is not counted as yours" in scene.bus.notifications, "the refusal")
    assert "wrong PIN" in scene.guard.ctl("answer", "me", stdin="0000", status=1).stderr
    assert (scene.answer, scene.guard.state()) == (None, "guarding")
    assert json.loads(scene.guard.ctl("tune", "--json").stdout)["doubtful_stretches"] == 1

    scene.pinentry.will_enter(PIN)
    scene.guard.ctl("answer", "me", "--prompt")
    assert json.loads(scene.guard.ctl("tune", "--json").stdout)["doubtful_stretches"] == 0
    assert "2 wrong PINs; that was me" in " ".join(scene.guard.ctl("history").stdout.split())
    scene.await_outcomes("locked/typing/2", "owner/typing/2")


def test_three_quick_unlocks_switch_nothing_off(scene):
    scene.start(has_pin=False)
    for _ in range(3):
        scene.lock_out()
    assert scene.guard.state() == "guarding"
    scene.bus.notifier.press("not me")
    scene.await_outcomes(*["locked/typing/0"] * 3, "intruder/typing/0")
    assert scene.answer == "not me"
    notifier = scene.bus.notifier
    asked = [number for number, buttons in enumerate(notifier.buttons, 1) if buttons]
    wait_for(
        lambda: sorted(notifier.closed) == asked, "each to be taken down, replaced or answered"
    )


def test_a_visit_is_listed_explained_reported_and_answered_for(scene, tmp_path):
    scene.start()
    guard, own = scene.guard, OWNER.events(60, sitting=1, start=time.time())
    visit = [App(own[-1].t + 30, "<b>mail\x1b[2J"), *STRANGER.events(12, start=own[-1].t + 30)]
    guard.feed([*own, *visit, *OWNER.events(100, sitting=2, start=visit[-1].t + 600)])
    wait_for(lambda: "Someone was here" in scene.bus.notifications, "the notice")
    assert "\x1b" not in dict(scene.bus.notifier.shown)["Someone was here"]

    (listed,) = guard.json_lines("history")
    (found,) = listed["visits"]
    assert (found["keys"], found["clicks"], found["ended"], listed["alarms"]) == (15, 0, "left", [])
    assert "visit" not in {noted["event"] for noted in listed["journal"]}
    for command in ("history", "explain"):
        shown = guard.ctl(command).stdout
        assert "about 15 keys" in shown and "\x1b" not in shown
    page = guard.ctl("report", "-").stdout
    assert f'href="#visit-{found["id"]}"' in page and "<b>mail" not in page
    assert "would have asked <b>1 time</b>" in page
    assert "`" not in page

    assert f"The visit {found['id']} of" in guard.ctl("answer", "not-me").stdout
    assert guard.json_lines("explain", found["id"])[0]["answer"] == "not me"
    wait_for(lambda: scene.bus.notifier.closed, "its withdrawal")
    assert "mail" not in guard.log.read_text()


def test_a_passed_alarm_reaches_the_hook_names_its_device_and_is_exempted_in_one_command(scene):
    scene.start()
    scene.pinentry.will_enter(PIN)
    scene.guard.feed(injected(40, device="Auto's [type]"))
    scene.await_outcomes("passed/keys at inhuman speed/0")
    assert "Someone was here" not in scene.bus.notifications
    assert """guardctl exempt -- 'Auto'"'"'s [type]'""" in scene.guard.ctl("explain").stdout
    assert "Auto's [type]" in " ".join(scene.guard.ctl("status").stdout.split())
    scene.guard.ctl("exempt", stdin=PIN)
    alarm = scene.guard.status()["last_alarm"]
    scene.guard.feed(injected(40, device="Auto's [type]"))
    assert scene.guard.status()["last_alarm"] == alarm


def test_the_journal_has_all_that_weakens_or_tests_the_guard_and_never_the_pin(scene, tmp_path):
    guard = scene.guard
    guard.ctl("pin", "set", stdin="8642\n")
    guard.ctl("relearn", "apps", stdin="9753\n", status=1)
    guard.start()
    guard.ctl("pause", "1h", stdin="9753\n", status=1)
    guard.ask("pause", seconds=3600, pin="8642")
    guard.ask("drill", seconds=60, pin="8642")
    guard.feed(STRANGER.events(100))
    guard.ask("resume")
    guard.ask("use_profile", settings={"policy": {"lock_below": 0}}, source="mine", pin="8642")
    guard.ctl("forget", "apps", stdin="8642\n")
    guard.stop()

    entries = [one for one in journal(guard) if one["event"] != "blind"]
    events = [
        "pin",
        "wrong_pin",
        "start",
        "wrong_pin",
        "pause",
        "drill",
        "profile",
        "forget",
        "stop",
    ]
    assert [one["event"] for one in entries] == events
    by_event = {one["event"]: one for one in entries}
    assert by_event["wrong_pin"]["where"] == "pause"
    assert by_event["drill"]["lowest"] < 0.3 and by_event["pause"]["lasted"] < 60
    assert "policy.lock_below" in by_event["profile"]["changed"]
    assert by_event["forget"]["groups"] == ["apps"]
    log, page = guard.log.read_text(), guard.ctl("report", "-").stdout
    assert all(f"entry='{event}'" in log for event in events)
    assert log.count("entry='wrong_pin'") == 2
    assert all(one["summary"] in page for one in entries)
    for one in entries:
        assert not {"8642", "9753"} & set(map(str, one.values()))


def test_a_guest_outlives_a_kill_and_ends_at_the_next_lock_with_a_notice(scene):
    guard, over = scene.guard, "The guest's time is over"
    scene.start()
    guard.ctl("guest", "1h", status=1)

    guard.ctl("guest", "1h", stdin=PIN)
    assert guard.feed(STRANGER.events(200))["read"] == 0
    wait_for(lambda: guard.checkpoint().is_lent, "the checkpoint")
    guard.kill()
    guard.start()
    assert guard.status()["pause"]["why"] == "guest"
    guard.feed([App(time.time(), "KeePassXC")])
    guard.await_state("locked")
    wait_for(lambda: over in scene.bus.notifications, "the notice")
    assert guard.status()["pause"] is None


def test_a_status_bar_shows_a_blind_guard_until_input_comes(scene):
    guard = scene.guard
    scene.start()
    assert guard.ctl("status", "--line").stdout == "blind !\n"
    with guard.sensor():
        assert guard.ctl("status", "--line").stdout.startswith("guarding")


def test_the_intruder_can_neither_silence_the_notice_nor_keep_a_question_open(scene):
    scene.start()
    scene.guard.feed(STRANGER.events(200))
    scene.guard.await_state("locked")
    alarm = scene.guard.status()["last_alarm"]["id"]
    scene.guard.ask("answer", id=alarm, answer="not me")
    scene._unlocked.touch()
    wait_for(lambda: "Someone was here" in scene.bus.notifications, "the notice")
    for _ in range(5):
        with pytest.raises(GuardError, match="not given"):
            scene.guard.ask("answer", id=alarm, answer="me", prompt=True)
    assert scene.pinentry.shown.count("alarm was yours") == 3


def test_a_tether_is_heeded_while_another_session_is_in_front(bus, forked):
    forked.set_profile(policy={"tethers": ["key"]})
    forked.start()
    bus.logind.log_in("2", 12345)
    wait_for(lambda: "Another session" in str(forked.status()["notices"]), "the switch")
    forked.feed([Companion(time.time(), "key", near) for near in (True, False)])
    wait_for(lambda: bus.lock_requests, "logind's Lock")
