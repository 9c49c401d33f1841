"""The real daemon on a stand-in phone, where importing a desktop library ends the process."""

import random
import re
import time

import pytest

from substitution_guard.control.client import connect, greeting
from substitution_guard.control.protocol import AttachShell
from substitution_guard.events import Companion, Tap, as_taps
from substitution_guard.storage.packing import pack
from substitution_guard.storage.store import Contents, Store

from ...generated.apps import DAY
from ...generated.mobility import Place, Resident
from ...generated.typing import OWNER, STRANGER
from ...rigs.guard import PIN
from ...rigs.phone import DENIED, LOCK_ACTION, MATCHED, NO_READER, phone_fixture, tap
from ...rigs.phone_terminal import PROMPT, guarded_shell
from ...rigs.processes import children
from ...support import SECRET, enrolled, wait_for

phone = phone_fixture

THIEF = as_taps(STRANGER.events(1000))


@pytest.fixture(scope="module")
def models():
    last_month = (time.time() // DAY - 30) * DAY
    days = Resident.generate(1).days(28, start=last_month, every=1800)
    owner = enrolled(as_taps(OWNER.events(3000)), days)
    return {name: pack(owner.groups[name].dump()) for name in ("typing", "mobility")}


@pytest.fixture
def owned(phone, guard, models):
    """A guard, not yet started, that knows the generated owner's rhythm and places."""
    Store(guard.paths.store).write_models(models, Contents(SECRET))
    return guard


def open_shell(guard):
    terminal = guarded_shell(guard)
    terminal.expect(PROMPT)
    return terminal


def await_collector(guard, name, available=True):
    def health():
        found = guard.status()["collectors"].get(name)
        return found and found["available"] == available and found

    return wait_for(health, f"{name} to be available: {available}")


def alarm_ending(guard):
    alarm = wait_for(lambda: (a := guard.status()["last_alarm"]) and a.get("ended") and a, "an end")
    return alarm["prompt"], alarm["ended"]


def progress(guard, group):
    return guard.status()["groups"][group]["progress"]


def test_a_phone_carried_off_challenges_at_the_first_key_and_blocks_every_shell(phone, owned):
    alarm = owned.processes.folder / "alarm"
    command = ["sh", "-c", f"echo $GUARD_REASON >{alarm}"]
    owned.set_profile(response={"alarm_command": command, "pin_deadline": 2})
    owned.set_pin()
    owned.start()
    terminal = open_shell(owned)
    await_collector(owned, "location")
    assert "where the phone is" in owned.status()["platform"]["protects"]
    assert owned.status()["groups"]["mobility"]["u"] < 0.5
    owned.feed(Place(60_000, 0).stay(time.time() + 600, hours=12))
    assert owned.state() == "guarding"
    assert not phone.calls(("termux-fingerprint", "termux-dialog"))

    terminal.type("l")
    terminal.expect("This shell is blocked")
    assert alarm_ending(owned) == ("cancelled", "locked")
    assert wait_for(lambda: alarm.exists() and alarm.read_text(), "the alarm") == "mobility\n"
    wait_for(lambda: phone.calls("termux-notification"), "the notification")
    shown = " ".join(owned.ctl("status").stdout.split())
    assert "the phone itself is not locked" in shown
    assert "It cannot lock the phone" in shown

    owned.kill()
    terminal.expect("the guard is not running")
    owned.start()
    assert owned.state() == "locked"
    loot = owned.processes.folder / "loot"
    second = guarded_shell(owned, "touch", loot)
    second.expect("This shell is blocked")
    terminal.give_pin(f"\x03touch {loot}")
    terminal.expect("Wrong PIN")
    assert not loot.exists()

    terminal.type(f"{PIN}\r")
    terminal.expect("carry on")
    terminal.works()
    assert (second.process.wait(30), loot.exists()) == (0, True)
    assert (owned.state(), owned.status()["confidence"] > 0.9) == ("guarding", True)
    told = terminal.screen + owned.log.read_text() + "".join(phone.lines("calls"))
    assert not any(secret in told for secret in (f" {PIN}", "aa:bb:cc", "ExampleNet", "1234567"))


def test_a_strangers_rhythm_is_challenged_in_the_shell_when_no_prompt_opens(phone, owned):
    groups = {"mobility": {"enabled": False}, "typing": {"weight": 10}}
    owned.set_profile(policy={"challenge_below": 0.9, "prove_on_return": False}, groups=groups)
    owned.set_pin()
    phone.hang("termux-fingerprint")
    owned.start()
    terminal, chance = open_shell(owned), random.Random(1)
    for letter in "abcdefghij" * 30:
        if owned.state() == "challenging":
            break
        terminal.type(letter)
        time.sleep(chance.uniform(0.25, 0.3))
    terminal.expect("does not look like the owner")
    wait_for(phone.hung, "the fingerprint prompt")
    terminal.give_pin("0000")
    terminal.expect("Tries left: 2")
    terminal.type(f"{PIN}\r")
    assert alarm_ending(owned) == ("passed", "passed")
    terminal.expect("carry on")
    terminal.works()
    wait_for(lambda: phone.hung() == [False], "the end of the fingerprint prompt")


@pytest.mark.parametrize(
    ("entry", "dialogs", "ending"),
    [
        (PIN, 1, ("passed", "passed")),
        ("0000", 3, ("three wrong PINs", "locked")),
        (None, 1, ("no answer in time", "locked")),
    ],
)
def test_the_pin_dialog_follows_a_failed_fingerprint(phone, owned, entry, dialogs, ending):
    siren = owned.processes.folder / "siren"
    response = {"pin_deadline": 30 if entry else 2, "alarm_command": ["touch", str(siren)]}
    owned.set_profile(response=response)
    owned.set_pin()
    phone.reply("termux-dialog", {"code": -1, "text": entry})
    if entry is None:
        phone.hang("termux-dialog")
    owned.start()
    owned.feed(THIEF)
    assert alarm_ending(owned) == ending
    assert len(phone.calls("termux-dialog text -p")) == dialogs
    assert all("look like the owner's" in call for call in phone.calls("termux-dialog text -p"))
    wait_for(lambda: not any(phone.hung()), "the end of the dialog's command")
    if entry == PIN:
        owned.stop()
        assert not siren.exists()
    else:
        wait_for(siren.exists, "the alarm command")


@pytest.mark.parametrize(
    ("finger", "ending"),
    [(MATCHED, ("passed", "passed")), (NO_READER, ("no PIN is set", "could not lock"))],
)
def test_with_no_pin_a_fingerprint_is_asked_and_nothing_is_blocked(phone, owned, finger, ending):
    phone.reply("termux-fingerprint", finger)
    owned.start()
    terminal = open_shell(owned)
    owned.feed(THIEF)
    assert alarm_ending(owned) == ending
    terminal.expect("carry on")
    terminal.works()
    assert not phone.calls("termux-dialog")
    assert "guardctl pin set" in owned.status()["platform"]["does_not_protect"]


@pytest.fixture
def blocked(phone, guard):
    guard.set_pin()
    guard.start()
    assert guard.ask("lock") is True
    terminal = guarded_shell(guard)
    terminal.expect("This shell is blocked")
    return terminal


def test_a_fingerprint_lifts_the_block_and_replaces_a_forgotten_pin(phone, guard, blocked):
    phone.reply("termux-fingerprint", MATCHED)
    blocked.type("\r")
    blocked.expect(PROMPT)
    phone.reply("termux-dialog", {"code": -1, "text": "2468"})
    guard.ctl("pin", "reset", stdin="2468\n")
    assert guard.ask("authorise", pin="2468") is None


def test_a_notifications_button_claims_an_alarm_with_the_pin_alone(phone, guard):
    guard.set_profile(policy={"tethers": ["key"]})
    guard.set_pin()
    guard.start()
    guard.feed([Companion(time.time(), "key", is_near) for is_near in (True, False)])
    blocked = guarded_shell(guard)
    blocked.expect("This shell is blocked")
    blocked.type(f"{PIN}\r")
    told = wait_for(
        lambda: [c for c in phone.calls("termux-notification") if "was here" in c], "it"
    )
    action = re.search("--button1-action (.*?) --button2", told[0])[1]
    phone.reply("termux-fingerprint", MATCHED)
    dialogs = len(phone.calls("termux-dialog"))
    assert guard.processes.start("sh", "-c", action).wait(30) == 1
    assert len(phone.calls("termux-dialog")) == dialogs + 1
    phone.reply("termux-dialog", {"code": -1, "text": PIN})
    assert guard.processes.start("sh", "-c", action).wait(30) == 0
    assert guard.status()["last_alarm"]["answer"] == "me"
    (removed,) = wait_for(lambda: phone.calls("termux-notification-remove"), "its withdrawal")
    assert f"--id {removed.partition('remove ')[2]} " in told[0]
    blocked.works()


def test_the_pin_does_not_wait_behind_fingerprint_prompts_that_hang(phone, blocked):
    phone.hang("termux-fingerprint")
    for _ in range(5):
        blocked.press("\r")
    wait_for(phone.hung, "the fingerprint prompt")
    blocked.type(f"{PIN}\r")
    blocked.expect(PROMPT)
    wait_for(lambda: phone.hung() == [False], "the end of the only prompt")


@pytest.mark.parametrize("has_daemon", [True, False])
def test_a_store_that_cannot_be_read_does_not_lift_the_block(guard, blocked, has_daemon):
    if not has_daemon:
        guard.stop()
        blocked.expect("the guard is not running")
    for path in guard.paths.state.glob("guard*.db"):  # Even root cannot open a folder as a file.
        path.rename(path.with_suffix(".away"))
        path.mkdir()
    blocked.type("0000\r")
    blocked.expect("Wrong PIN" if has_daemon else "cannot be read")
    guarded_shell(guard).expect("This shell is blocked")
    assert not has_daemon or guard.state() == "locked"


def test_the_pin_lifts_the_block_with_no_daemon(guard, blocked):
    guard.stop()
    blocked.expect("the guard is not running")
    blocked.type("0000\r")
    blocked.expect("Wrong PIN")
    blocked.type(f"{PIN}\r")
    blocked.expect(PROMPT)
    guard.start()
    assert guard.state() == "learning"


def test_the_second_level_follows_apps_and_the_lock_but_cannot_lock(phone, guard):
    phone.open_route("dumpsys")
    phone.lock()
    guard.set_pin()
    guard.start()
    guard.await_state("locked")
    status = guard.status()
    assert status["platform"]["level"].startswith("2 of 3")
    assert not status["collectors"]["android_touch"]["available"]
    phone.lock(False)
    guard.await_state("learning")
    for app in ("org.example.mail", "org.example.maps"):
        before = guard.status()["groups"]["apps"]["progress"]
        phone.open_app(app)
        wait_for(lambda known=before: progress(guard, "apps") > known, "the app to be learnt")

    assert guard.ask("lock") is True
    assert not phone.calls(("cmd", "input"))
    assert "not locked" in guard.status()["notices"][0]


def test_a_thief_typing_in_another_app_ends_in_a_confirmed_lock(phone, owned):
    phone.open_route("rish")
    phone.set(keyboard="true", app="org.example.chat")
    owned.set_profile(response={"pin_deadline": 2})
    owned.set_pin()
    owned.start()
    terminal = open_shell(owned)
    await_collector(owned, "android_touch")
    assert owned.status()["platform"]["level"].startswith("3 of 3")
    shift = time.monotonic() - THIEF[0].t
    phone.touch([line for key in THIEF for line in tap(key.t + shift)])

    assert alarm_ending(owned) == ("cancelled", "locked")
    assert phone.calls(("cmd", "input")) == [LOCK_ACTION]
    status = owned.status()
    assert (status["state"], status["last_alarm"]["reason"]) == ("locked", "typing")
    assert status["notices"] == []
    assert len(children(owned.daemon.pid)) == 5
    phone.lock(False)
    owned.await_state("guarding")
    assert owned.status()["confidence"] > 0.9
    terminal.expect("carry on")
    terminal.works()
    assert "Alice" not in owned.log.read_text()
    left = children(owned.daemon.pid)
    owned.stop()
    assert not left.keys() & children(1).keys()


@pytest.mark.parametrize(("route", "streams"), [("rish", 3), ("adb", 3), ("su", 3), ("dumpsys", 1)])
def test_a_killed_guard_leaves_nothing_running(phone, guard, route, streams):
    phone.open_route(route)
    phone.hang("termux-battery-status")
    guard.start()
    wait_for(lambda: phone.streams() == [True] * streams and any(phone.hung()), "its children")
    guard.kill()
    wait_for(lambda: not any(phone.streams() + phone.hung()), "their end")


def test_a_lost_route_lowers_the_level_and_restores_no_confidence(phone, owned):
    phone.open_route("adb")
    phone.reply("termux-fingerprint", NO_READER)
    owned.start()
    await_collector(owned, "android_screen")
    owned.feed(THIEF)
    owned.await_state("locked")
    phone.cut_routes()
    owned.await_state("guarding")
    status = owned.status()
    assert status["platform"]["level"].startswith("1 of 3")
    assert status["confidence"] < 0.3
    assert "adb is not connected" in await_collector(owned, "android_screen", False)["detail"]
    assert "fallen to level 1" in status["notices"][0]
    wait_for(lambda: "protects less" in str(phone.calls("termux-notification")), "a notification")


def test_at_the_third_level_the_phones_credential_replaces_a_forgotten_pin(phone, guard):
    phone.open_route("su")
    phone.reply("termux-fingerprint", NO_READER)
    guard.set_pin()
    guard.start()
    await_collector(guard, "android_screen")
    phone.reply("termux-dialog", {"code": -1, "text": "2468"})
    command = f"echo 2468 | guardctl --home {guard.home} pin reset"
    resetting = guard.processes.start("sh", "-c", command)
    guard.await_state("locked")
    assert resetting.poll() is None
    phone.lock(False)
    assert resetting.wait(30) == 0
    assert guard.ask("authorise", pin="2468") is None


def test_status_claims_no_places_without_the_permission(phone, guard):
    phone.reply("all", DENIED)
    guard.start()
    wait_for(lambda: "permission" in await_collector(guard, "termux_api", False)["detail"], "a no")
    platform = guard.status()["platform"]
    assert "where the phone is" not in platform["protects"]
    assert "where the phone is" in platform["does_not_protect"]


def test_rubbish_from_a_shell_gets_an_error(phone, guard):
    guard.start()
    for line in (
        b'{"command": "tapped", "monotonic": NaN}\n',
        b'{"command": "offered", "pin": 4711}\n',
        b"\xff\n",
        b"x" * 70_000,
    ):
        with connect(guard.paths) as connection:
            connection.sendall(greeting(AttachShell()) + line)
            connection.shutdown(1)
            replies = connection.makefile()
            assert "bad_input" in replies.readline() + replies.readline()
    assert guard.feed([Tap(1.0)])["read"] == 1
