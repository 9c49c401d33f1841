"""The icon and its menu: in real waybar, and then by D-Bus alone, with a stand-in for the tray."""

import asyncio
import time

import pytest
from dbus_fast import Variant

from substitution_guard.control.icon import IconState, Look
from substitution_guard.events import Key
from substitution_guard.platforms.host.tasks import abandon
from substitution_guard.platforms.linux.tray.icons import ICONS, pixels
from substitution_guard.platforms.linux.tray.tray import Tray
from substitution_guard.platforms.linux.tray.view import view_of
from substitution_guard.storage.pin_gate import PinGate
from substitution_guard.storage.store import Store

from ...generated.typing import OWNER, STRANGER
from ...rigs import prompts
from ...rigs.desktop import adopt_environment
from ...rigs.guard import PIN, held_until
from ...rigs.input_nodes import KEYBOARD
from ...rigs.pinentry import ScriptedPinentry
from ...rigs.system_mode import ScriptedAgent
from ...rigs.tray import Watcher, Waybar
from ...support import wait_for

NOT_PAUSED = "The guard is not paused"


@pytest.fixture
def waybar(sway):
    rig = Waybar(sway)
    yield rig
    rig.close()


@pytest.fixture
def tray(bus):
    return bus.serve(Watcher).start()


def give_a_pin(guard):
    PinGate(Store(guard.paths.store)).change(PIN)


def await_notice(bus, summary, count=1):
    def bodies():
        return [body for said, body in bus.notifier.shown if said.startswith(summary)]

    return wait_for(lambda: bodies()[count - 1 :], f"the notice {summary}")[0]


def test_waybar_shows_the_state_and_its_menu_works(bus, sway, waybar, nodes, trained):
    guard, keyboard = trained, nodes.plug(0, KEYBOARD)
    give_a_pin(guard)
    guard.start()
    sway.open_window("editor")
    waybar.start()
    waybar.choose("unverified", 4, of=4)
    await_notice(bus, "There has been no alarm")

    waybar.choose("unverified", 2, of=4)
    sway.await_prompt()
    assert guard.state() == "guarding"
    sway.enter(PIN)
    waybar.await_icon("guest")
    assert guard.status()["pause"]["why"] == "guest"

    waybar.process.kill()
    waybar.process.wait()
    waybar.start()
    waybar.choose("guest", 2, of=3)
    guard.await_state("guarding")

    waybar.choose("unverified", 1, of=4)
    guard.await_state("locked")
    sway.await_locker()
    keyboard.type_a_password()  # What wtype types passes no input node.
    sway.unlock(guard)
    waybar.await_icon("guarding")


def test_a_pause_takes_the_pin_and_resuming_does_not(bus, tray, forked, tmp_path):
    pinentry = ScriptedPinentry(tmp_path)
    forked.set_profile(response={"pinentry": pinentry.command})
    forked.start()
    tray.choose("Pause")
    assert "guardctl pin set" in await_notice(bus, NOT_PAUSED)
    assert forked.state() == "guarding"

    forked.ask("set_pin", new=PIN)
    pinentry.will_enter("0000", PIN)
    guest = tray.await_line("Lend")
    tray.choose("Pause")
    tray.await_line("Paused until")
    assert "pause it for 15 minutes" in pinentry.shown
    pinentry.will_enter(PIN)
    tray.click(guest)  # As from a menu that was left open.
    assert forked.status()["pause"] == {"why": "pause", "ends_in": pytest.approx(900, abs=60)}
    tray.choose("Resume")
    forked.await_state("guarding")
    assert "lend" not in pinentry.shown

    pinentry.will_enter("0001", "0002", "0003", PIN)
    tray.choose("Lend")
    assert "three wrong PINs" in await_notice(bus, NOT_PAUSED, 2)
    # A click is ignored until the guard has heard that the last one's notice is shown.
    wait_for(lambda: tray.choose("Lend") or "too many wrong" in str(bus.notifier.shown), "the bar")
    assert "too many wrong PINs" in await_notice(bus, NOT_PAUSED, 3)
    assert forked.state() == "guarding" and not forked.status()["last_alarm"]


def test_doubt_does_not_show_until_it_is_an_alarm(bus, tray, trained, processes):
    guard, pinentry = trained, prompts.WaitingPinentry(processes)
    guard.set_profile(policy={"lock_below": 0}, response={"pinentry": pinentry.command})
    give_a_pin(guard)
    guard.start()
    with guard.sensor():
        tray.await_line("Guarding, not verified")
        guard.feed(own := OWNER.events(100, sitting=1))
        wait_for(lambda: "Guarding" in tray.labels(), "the owner's recognition")
        before = tray.items(), tray.call_menu("GetLayout", "iias", 0, -1, [])
        events = iter(STRANGER.events(200, start=own[-1].t + 1))
        while (status := guard.status())["verified"]:
            guard.feed([next(events)])
        assert (status["state"], status["verification"]["ended_by"]) == ("guarding", "doubt")
        # The layout's revision is the same too, so no signal has gone out.
        assert (tray.items(), tray.call_menu("GetLayout", "iias", 0, -1, [])) == before

        guard.feed(list(events))
        tray.await_line("Asking for the PIN")
        assert list(tray.labels())[2:] == ["Lock now"]
        assert tray.items()[0]["Status"].value == "NeedsAttention"
        pinentry.enter(PIN)
        tray.choose("Explain")
        told = await_notice(bus, "The last alarm")
        assert guard.json_lines("explain")[0]["summary"] in told and "passed" in told


def test_trouble_shows_and_a_devices_name_stays_text(bus, tray, forked, monkeypatch):
    monkeypatch.setattr("substitution_guard.daemon.input_watch.BLINKS_FOR", 0)
    monkeypatch.setattr("substitution_guard.platforms.linux.locking.lock.Locker.lock", _fails)
    bus.notifier.abilities = ["body-markup"]
    forked.start()
    tray.await_line("Blind")
    with forked.sensor():
        tray.await_line("Guarding")
        tray.choose("Lock")
        await_notice(bus, "The screen is not locked")
        name, now = "<b>pad</b>\0\nEnded: passed", time.time()
        forked.feed([Key(now + n / 1000, 30 + n // 2 % 9, n % 2 == 0, name) for n in range(200)])
        tray.await_line("The last alarm could not lock")
        tray.choose("Explain")
        told = await_notice(bus, "The last alarm")
        assert "&lt;b&gt;pad&lt;/b&gt;??Ended" in told and told.count("\n") == 2
        assert "pad" not in str([tray.labels(), tray.items()[0]["ToolTip"]])


async def _fails(*_):
    return False


def test_bad_calls_are_refused_and_the_icon_stays(tray, guard):
    guard.start()
    tray.await_line("Learning")
    assert tray.call_menu("GetLayout", "iias", 99, -1, []) is None
    assert tray.call_menu("GetProperty", "is", 1, "nothing") is None
    assert tray.call_menu("Event", "s", "lock") is None
    lock, nothing = tray.await_line("Lock"), Variant("i", 0)
    events = [[lock, "hovered", nothing, 0], [-1, "clicked", nothing, 0]]
    assert tray.call_menu("EventGroup", "a(isvu)", events) == [[]]
    assert len(tray.items()) == 1 and guard.state() == "learning"
    assert "lock" not in guard.log.read_text().partition("started")[2]


def test_with_no_bus_it_waits_for_news_and_at_the_exit_it_stays_down(processes, monkeypatch):
    adopt_environment(processes, monkeypatch)
    monkeypatch.setattr("substitution_guard.platforms.linux.tray.tray.RETRIES", (0,))

    def others():
        return asyncio.all_tasks() - {asyncio.current_task()}

    async def live_and_exit():
        icon = Tray(lambda _: None)
        icon.show(IconState(Look.GUARDING))
        await asyncio.gather(*others())
        icon.show(IconState(Look.LOCKED))
        assert others()
        await abandon(*others())
        icon.show(IconState(Look.GUARDING))  # As when a collector ends, and takes back its lock.
        assert not others()

    asyncio.run(live_and_exit())


def test_the_agent_shows_the_services_state_and_its_absence(tray, system, tmp_path):
    pinentry = ScriptedPinentry(tmp_path)
    response = {"pinentry": pinentry.command, "lock_command": held_until(tmp_path / "unlock")}
    system.set_profile(response=response)
    give_a_pin(system)
    system.start()
    system.start_agent()
    pinentry.will_enter(PIN)
    tray.choose("Lend")
    tray.await_line("Lent to a guest until")
    assert system.status()["pause"]["why"] == "guest"
    system.stop()
    tray.await_line("The guard is not running")
    system.start()
    tray.choose("Lock")
    system.await_state("locked")
    assert len(tray.registered) == 1


def test_the_service_does_not_take_the_agents_word_for_the_pin(system):
    give_a_pin(system)
    system.start()
    agent = ScriptedAgent(system)
    assert agent.await_order("show") == {"command": "show", "state": ["unverified", None, 0, False]}
    for _ in range(50):
        agent.say("chosen", choice="pause")
    agent.say("done", number=agent.await_order("ask_pin")["number"], result="passed")
    assert agent.await_order("notify")["summary"] == NOT_PAUSED
    assert system.state() == "guarding" and len(agent.orders("ask_pin")) == 1
    agent.say("chosen", choice="approve_stop")  # No menu has that.
    system.await_agent(is_there=False)
    assert system.checkpoint().stop_approved_at < 0


@pytest.mark.parametrize("choice", ["approve_stop", ["pause"]])
def test_a_choice_that_is_on_no_menu_loses_the_agent_and_locks(system, bus, choice):
    system.start()
    ScriptedAgent(system).say("chosen", choice=choice)
    wait_for(lambda: bus.lock_requests, "logind's Lock")


def test_every_look_has_words_of_its_own_and_no_icons_differ_in_colour_alone():
    views = [view_of(IconState(look)) for look in Look]
    assert len({view.heading for view in views}) == len(Look)
    learning = [view_of(IconState(Look.LEARNING, progress=n)) for n in range(5, 100, 5)]
    assert {view.icon for view in [*views, *learning]} == set(ICONS)
    white = b"\xff" * 4
    marks = {
        frozenset(at for at in range(0, 4 * 22**2, 4) if pixels(name, 22)[at : at + 4] == white)
        for name in ICONS
    }
    assert len(marks) == len(ICONS) and all(marks)
