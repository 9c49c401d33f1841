"""System mode's service and agent. logind and the input nodes are stand-ins; see tests/system."""

import asyncio
import time

import pytest

from substitution_guard.cli.client import Client
from substitution_guard.control import agent_messages
from substitution_guard.errors import BadInput
from substitution_guard.events import App, Button, Command, Companion, Key, Move, Scroll, Tap
from substitution_guard.platforms.linux.system_mode import agent as agent_module
from substitution_guard.platforms.screen import KEYS_UNDER_A_COVER
from substitution_guard.storage.paths import Home, make_private
from substitution_guard.storage.pin_gate import PinGate
from substitution_guard.storage.store import Store

from ...generated.typing import ANOTHER, CODES, OWNER, QUICK, STRANGER
from ...rigs.fingerprint import FOR_OTHERS, VERIFY, FingerprintReader
from ...rigs.guard import PIN, held_until
from ...rigs.simulation import SkippingLoop
from ...rigs.sway import Sway
from ...rigs.system_mode import OWNER as OWNER_ACCOUNT
from ...rigs.system_mode import ScriptedAgent
from ...support import wait_for


def give_a_pin(system):
    PinGate(Store(system.paths.store)).change(PIN)


def await_alarm(system):
    return wait_for(lambda: system.status()["last_alarm"], "an alarm")


def claim_lock(system, agent, locked):
    if not locked:
        system.keyboard.type_a_password()
    agent.say("locked", is_locked=locked, is_clean=True)
    system.await_state("locked" if locked else "guarding")


def test_fed_input_is_refused_and_context_is_taken(system):
    system.start()
    now = time.time()
    for event in (Key(now, 30, True), Tap(now), Move(now, 1, 1), Button(now, 272, True)):
        with pytest.raises(BadInput, match="takes no key, tap or pointer"):
            system.feed([event])
    with pytest.raises(BadInput, match="line 2"):
        system.feed([App(now, "editor"), Scroll(now, 1)])
    assert system.feed([Command(now, "ls")]) == {"read": 1, "ignored": 0}


def test_fed_companions_cannot_crowd_out_the_services_own(system, usb):
    system.set_profile(policy={"companions": ["usb:*", "badge"]})
    system.start()
    now = time.time()
    assert system.feed([Companion(now, "usb:made-up", True)]) == {"read": 0, "ignored": 1}
    taken = [Companion(now, "badge", True), Companion(now, "usb:made-up", False)]
    assert system.feed(taken) == {"read": 2, "ignored": 0}


def test_the_owners_account_weakens_nothing_without_the_pin(system):
    system.start()
    for command in ("set_pin", "reset_pin", "pause", "read_models", "approve_stop"):
        assert "sudo" in system.ask_as_owner(command, new="0000", seconds=60)["error"]
    system.stop()
    give_a_pin(system)
    system.start()
    assert "sudo" in system.ask_as_owner("reset_pin", new="0000")["error"]
    loose = {"settings": {"policy": {"respond": False}}, "source": "mine", "size": 9, "seconds": 60}
    loose["why"] = "import"
    for command in ("pause", "read_models", "write_models", "use_profile", "approve_stop"):
        assert system.ask_as_owner(command, **loose)["kind"] == "needs_pin"
    assert system.ask_as_owner("status")["result"]["state"] == "guarding"
    assert "error" not in system.ask_as_owner("pause", seconds=60, pin=PIN)
    assert system.state() == "paused"


def test_a_claimed_unlock_teaches_nothing_and_a_claimed_focus_exempts_nothing(system):
    system.set_profile(policy={"exempt_apps": ["game"]})
    system.start()
    agent = ScriptedAgent(system)
    agent.say("focused", app="game")
    claim_lock(system, agent, True)
    claim_lock(system, agent, False)
    system.keyboard.play(STRANGER.events(150))
    agent.await_order("lock_screen")


def challenged(system):
    """Return an agent, and its order to ask for the PIN."""
    give_a_pin(system)
    system.set_profile(policy={"lock_below": 0})
    system.start()
    agent = ScriptedAgent(system)
    system.keyboard.play(STRANGER.events(150))
    return agent, agent.await_order("ask_pin")


def test_only_the_service_says_that_a_challenge_was_passed(system):
    agent, challenge = challenged(system)
    agent.say("entered", pin="0000")
    assert agent.await_order("pin_checked")["is_right"] is False
    agent.say("done", number=challenge["number"], result="passed")
    agent.await_order("lock_screen")


@pytest.mark.parametrize(("picked", "state"), [("guest", "paused"), ("allow", "guarding")])
def test_the_service_finds_the_pin_in_a_sentence_and_takes_only_a_choice_that_it_offered(
    system, picked, state
):
    agent, challenge = challenged(system)
    assert list(challenge["choices"]) == ["me", "guest"]
    agent.say("picked", choice=picked)
    for count, entry in enumerate(["a line"] * 4 + [f"the rest{PIN}"], 1):
        agent.say("entered", pin=entry, follows_text=True)
        assert agent.await_order("pin_checked", count)["is_right"] is (PIN in entry or None)
    agent.say("done", number=challenge["number"], result="passed")
    system.await_state(state)
    assert system.status()["last_alarm"]["choice"] == ("guest" if picked == "guest" else "me")


def test_the_service_itself_reads_the_owners_finger(system, bus, processes):
    reader = FingerprintReader(processes, bus)
    reader.enrol("owner", OWNER_ACCOUNT.pw_name)
    reader.polkit.allowed = {VERIFY, FOR_OTHERS}
    give_a_pin(system)
    system.set_profile(policy={"lock_below": 0})
    system.start()
    assert "right-index-finger" in system.ask_as_owner("describe_reader")["result"]
    agent = ScriptedAgent(system)
    system.keyboard.play(STRANGER.events(150))
    challenge = agent.await_order("ask_pin")
    assert challenge["cause"][:2] == ["scores", "typing"]
    assert agent.await_order("offer_finger")["is_offered"]
    reader.touch("stranger")
    wait_for(lambda: reader.scans == 2, "a second try")
    assert system.state() == "challenging"
    reader.touch("owner")
    assert agent.await_order("close_prompt")["is_passed"]
    assert not agent.orders("lock_screen")
    wait_for(lambda: not reader.is_claimed, "the reader's release")


def test_an_agent_that_never_answers_is_overruled_at_the_deadline(system):
    give_a_pin(system)
    system.set_profile(policy={"lock_below": 0}, response={"pin_deadline": "5s"})
    system.start()
    agent = ScriptedAgent(system)
    system.keyboard.play(STRANGER.events(150))
    agent.await_order("lock_screen")
    assert len(agent.orders("close_prompt")) == 1
    assert system.status()["last_alarm"]["prompt"] == "no answer in time"


def test_sustained_input_under_a_claimed_lock_locks_again_and_no_key_leaves(system, bus):
    system.start()
    agent = ScriptedAgent(system)
    system.keyboard.play(OWNER.events(50, sitting=1))
    wait_for(lambda: system.status()["recent"], "a score")
    claim_lock(system, agent, True)
    began = time.monotonic()
    for letter in "a password, and more" * 5:
        system.keyboard.press(CODES[letter])
    agent.await_order("lock_screen")
    wait_for(lambda: bus.lock_requests, "logind's Lock")

    _, *keys, lock = (order for order in agent.heard if order["command"] != "show")
    assert (lock["command"], lock["again"]) == ("lock_screen", True)
    assert keys == [{"command": "key_pressed"}] * len(keys)
    assert 1 <= len(keys) <= 1 + time.monotonic() - began


def test_a_claimed_cover_hides_no_more_than_a_password(system):
    system.start()
    agent = ScriptedAgent(system)
    agent.say("covered", is_covered=True)
    wait_for(lambda: system.status()["notices"], "the cover")
    for _ in range(KEYS_UNDER_A_COVER):
        system.keyboard.press(CODES["a"])
    # Keys that are queued when a cover ends are dropped, so the rest must come after it.
    wait_for(lambda: not system.status()["notices"], "the cover's end")
    assert system.status()["groups"]["typing"]["age"] is None
    system.keyboard.play(STRANGER.events(150))
    agent.await_order("lock_screen")


def test_nothing_is_read_while_another_user_has_the_seat(system, bus):
    system.start()
    bus.logind.log_in("2", 12345)
    wait_for(lambda: not system.status()["collectors"]["evdev"]["devices"], "the node to close")
    system.keyboard.play(STRANGER.events(150))
    bus.logind.switch_to("1")
    wait_for(lambda: system.status()["collectors"]["evdev"]["devices"], "the node to open")
    system.keyboard.play(OWNER.events(50, sitting=1))
    wait_for(lambda: system.status()["recent"], "a score")
    assert system.status()["last_alarm"] is None
    assert bus.lock_requests == 0


def test_losing_the_agent_locks_once_and_then_notifies(system, bus, tmp_path):
    system.set_profile(response={"lock_command": held_until(tmp_path / "unlocked")})
    system.start()
    system.start_agent().kill()
    assert "agent was stopped" in await_alarm(system)["reason"]
    wait_for(lambda: bus.lock_requests, "logind's Lock")
    # Nothing heeds logind here, so it falls to the agent that systemd would start.
    agent = system.start_agent()
    system.await_state("locked")
    system.keyboard.type_a_password()
    (tmp_path / "unlocked").touch()
    system.await_state("guarding")

    agent.kill()
    system.await_agent(is_there=False)
    system.start_agent()
    wait_for(lambda: "The guard is failing" in bus.notifications, "the notification")
    assert (system.state(), bus.lock_requests) == ("guarding", 1)


def test_an_agent_that_returns_too_late_for_the_alarm_still_locks(system, tmp_path):
    system.set_profile(response={"lock_command": held_until(tmp_path / "unlocked")})
    system.start()
    system.start_agent().kill()
    wait_for(lambda: await_alarm(system).get("ended") == "could not lock", "the failure", 60)
    system.start_agent()
    system.await_state("locked")
    (tmp_path / "unlocked").touch()
    system.await_state("guarding")


@pytest.mark.parametrize("says_goodbye", [False, True])
def test_on_a_desktop_from_startx_only_a_goodbye_excuses_the_agent(system, bus, says_goodbye):
    bus.logind.log_in("1", OWNER_ACCOUNT.pw_uid, kind="tty")
    system.start()
    agent = ScriptedAgent(system)
    if says_goodbye:
        agent.say("leaving")
    agent.leave()
    wait_for(lambda: "the agent has gone" in system.log.read_text(), "the service's verdict")
    assert (system.status()["last_alarm"] is None) == says_goodbye


def test_a_prompt_has_three_tries_though_earlier_ones_were_wrong(system):
    give_a_pin(system)
    Store(system.paths.store).write_facts({"wrong_pins": (3, time.time() - 86_400)})
    system.set_profile(policy={"lock_below": 0})
    system.start()
    agent = ScriptedAgent(system)
    system.keyboard.play(STRANGER.events(150))
    agent.await_order("ask_pin")
    for count, entry in enumerate(("0000", "0001", PIN), 1):
        agent.say("entered", pin=entry)
        assert agent.await_order("pin_checked", count)["is_right"] == (entry == PIN)


@pytest.mark.parametrize(("answer", "backs_off"), [(None, False), ("me", True)])
def test_with_no_pin_three_unlocks_earn_a_back_off_only_if_the_owner_says_so(
    system, answer, backs_off
):
    system.set_profile(policy={"prove_on_return": False})
    system.start()
    agent = ScriptedAgent(system)
    for count, typist in enumerate((STRANGER, ANOTHER, QUICK), 1):
        system.keyboard.play(OWNER.events(40, sitting=count))  # Which ends any acceptance.
        system.keyboard.play(typist.events(400))
        order = agent.await_order("lock_screen", count)
        claim_lock(system, agent, True)
        agent.say("done", number=order["number"], result=True)
        claim_lock(system, agent, False)
        agent.say("done", number=agent.await_order("ask_whose", count)["number"], result=answer)
        wait_for(lambda: system.status()["last_alarm"].get("answer") == answer, "the answer")
    assert any("accepted for an hour" in one for one in system.status()["notices"]) is backs_off


def test_the_agent_says_once_that_the_service_is_gone(bus, collecting, tmp_path, monkeypatch):
    monkeypatch.setattr(agent_module, "MISSED_AFTER", 0.2)

    async def wait_alone():
        await agent_module.Agent(Home.at(tmp_path / "nowhere")).start()
        await asyncio.to_thread(wait_for, lambda: bus.notifications, "the notification")
        await asyncio.sleep(1)

    asyncio.run(wait_alone())
    assert list(bus.notifications) == ["The guard is not running"]


def test_an_agents_goodbye_counts_only_if_logind_agrees(system, bus):
    system.start()
    agent = ScriptedAgent(system)
    agent.say("leaving")
    agent.leave()
    time.sleep(1.5)
    system.keyboard.press(CODES["a"])
    wait_for(lambda: bus.lock_requests, "logind's Lock")


@pytest.mark.parametrize("ending", ["logout", "shutdown", "approved restart"])
def test_an_expected_end_of_the_agent_locks_nothing(system, bus, ending):
    give_a_pin(system)
    system.start()
    agent = ScriptedAgent(system)
    if ending == "logout":
        bus.logind.begin_logout("1")
    elif ending == "shutdown":
        bus.logind.prepare_for("Shutdown")
    else:
        system.ask("approve_stop", pin=PIN)
    agent.leave()
    wait_for(lambda: "the agent has gone" in system.log.read_text(), "the service's verdict")
    assert (system.status()["last_alarm"], bus.lock_requests) == (None, 0)


@pytest.mark.parametrize(
    ("is_typed", "is_doubted", "is_verified"),
    [(True, False, True), (False, False, False), (True, True, False)],
)
def test_an_unlock_needs_the_services_keys_and_the_agents_word(
    system, is_typed, is_doubted, is_verified
):
    system.start()
    claim_lock(system, agent := ScriptedAgent(system), True)
    if is_typed:
        system.keyboard.type_a_password()
    agent.say("locked", is_locked=False, is_clean=True, is_doubted=is_doubted)
    system.await_state("guarding")
    assert system.status()["verified"] == is_verified


def test_an_approval_ends_with_the_restart_that_it_was_for(system, bus):
    system.start()
    first = ScriptedAgent(system)
    with Client(system.paths).stop_approved():
        first.leave()
        wait_for(lambda: "the agent has gone" in system.log.read_text(), "the service's verdict")
        second = ScriptedAgent(system)
    assert not bus.lock_requests
    second.leave()
    wait_for(lambda: bus.lock_requests, "logind's Lock")


def test_a_second_agent_is_refused_and_nonsense_loses_the_first(system, bus):
    system.start()
    agent = ScriptedAgent(system)
    assert "already connected" in system.ask_as_owner("attach_agent")["error"]
    agent.say("health", collectors={"focus": {"available": True, "detail": "x" * 9999}})
    wait_for(lambda: "agent.focus" in system.status()["collectors"], "the agent's health")
    assert len(system.status()["collectors"]["agent.focus"]["detail"]) == 300
    agent.say("focused", app="x" * 9999)
    wait_for(lambda: bus.lock_requests, "logind's Lock")


def test_the_real_agent_asks_for_the_pin_locks_sway_and_outlives_the_service(system, processes):
    give_a_pin(system)
    system.set_profile(policy={"lock_below": 0})
    sway = Sway(processes)
    try:
        sway.open_window("editor")
        system.start()
        system.start_agent()
        system.stop()
        system.start()
        system.await_agent()
        system.keyboard.play(STRANGER.events(150))
        sway.await_prompt()
        sway.enter(PIN)
        wait_for(lambda: await_alarm(system)["ended"], "the alarm's end")
        assert await_alarm(system)["ended"] == "passed"

        assert system.ask("lock")
        sway.await_locker()
        sway.unlock(system)
        assert system.state() == "guarding"
    finally:
        sway.close()


class _Service:
    """It gives each agent that connects these bytes, and hangs up."""

    def __init__(self, home, said):
        self._home, self._said, self.agents = home, said, 0

    async def _serve(self, reader, writer):
        await reader.readline()
        self.agents += 1
        writer.write(self._said)
        await asyncio.sleep(1)
        writer.close()

    async def run_agent(self, seconds):
        make_private(self._home.runtime)
        async with await asyncio.start_unix_server(self._serve, self._home.socket):
            await agent_module.Agent(self._home).start()
            await asyncio.sleep(seconds)


@pytest.mark.parametrize(
    "said",
    [
        b'{"command": "noti',
        b'{"command": "show", "state": ["a look from the future", null]}\n',
        b'{"command": "ask_pin", "number": 1, "cause": ["a new kind", ""]}\n',
        b'{"command": "use_settings", "settings": {"policy": 3}}\n',
        b'{"command": "an order from the future"}\n',
        b"x" * (2 << 20),
    ],
    ids=["half a line", "a look", "a cause", "a profile", "an order", "a long line"],
)
def test_whatever_the_service_says_the_agent_connects_again(collecting, tmp_path, said):
    service = _Service(Home.at(tmp_path), said)
    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        runner.run(service.run_agent(30))
    assert service.agents > 2


def test_the_agent_takes_down_a_question_that_no_service_awaits(bus, collecting, tmp_path):
    async def ask_and_go(reader, writer):
        await reader.readline()
        writer.write(agent_messages.AskWhose(0, "Someone was here", "").encode())
        await asyncio.to_thread(wait_for, lambda: bus.notifications, "the question")
        server.close()
        writer.close()

    make_private((home := Home.at(tmp_path)).runtime)
    server = collecting.run(asyncio.start_unix_server(ask_and_go, home.socket))
    collecting.run(agent_module.Agent(home).start())
    collecting.until(lambda: bus.notifier.closed == [1], "it to be taken down", 15)


def test_an_agent_of_another_version_exits_to_be_started_anew(collecting, tmp_path):
    service = _Service(Home.at(tmp_path), b'{"error": "", "kind": "out_of_date", "version": 99}\n')
    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        with pytest.raises(SystemExit):
            runner.run(service.run_agent(60))
        assert runner.get_loop().time() > 30  # Or systemd would soon give up on it.
