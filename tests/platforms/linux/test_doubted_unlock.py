"""An unlock is a proof only if the lock was seen, and stood up to typing."""

import time

import pytest

from substitution_guard.engine.alarm import TIME_TO_MEND, Outcome
from substitution_guard.platforms.linux.locking.fingerprint import FingerMatches
from substitution_guard.platforms.screen import GIVES_UP_WITHIN, Screen

from ...generated.typing import STRANGER
from ...rigs.desktop import ESCAPE, adopt_environment
from ...rigs.fingerprint import FingerprintReader
from ...rigs.guard import PIN
from ...support import wait_for


def run_of(count, start, gap=0.12):
    return [start + gap * n for n in range(count)]


@pytest.mark.parametrize(
    ("keys_at", "ends_at", "is_proof"),
    [
        pytest.param(run_of(9, 5), 6.1, True, id="a password"),
        pytest.param([*run_of(9, 0.1), *run_of(9, 3)], 9, True, id="a sentence, then a password"),
        pytest.param([], 600, False, id="the mouse"),
        pytest.param([600], 600.1, False, id="one key"),
        pytest.param([600, 600.5], 603, False, id="two keys and a slow shield"),
        pytest.param(run_of(20, 5, 0.04), 5.8, False, id="keys while it fades"),
        pytest.param(run_of(25, 0.1), 3.1, False, id="typing on while the locker starts"),
    ],
)
def test_a_lock_must_stand_up_to_typing(keys_at, ends_at, is_proof):
    times = [0.0]
    screen = Screen(clock=lambda: times[-1])
    screen.sees_keys = lambda: True
    screen.report("locker", True)
    for at in keys_at:
        times.append(at)
        screen.key_pressed()
    times.append(ends_at)
    screen.report("locker", False)
    assert (screen.is_doubted, screen.was_spoilt) == (not is_proof, False)


@pytest.mark.parametrize(("finger", "is_proof"), [("owner", True), ("stranger", False)])
def test_a_finger_that_matches_needs_no_key(
    processes, bus, collecting, monkeypatch, finger, is_proof
):
    adopt_environment(processes, monkeypatch)
    reader, screen = FingerprintReader(processes, bus), collecting.screen
    reader.enrol("owner")
    collecting.start(FingerMatches(collecting.context))
    screen.sees_keys = lambda: True
    screen.report("locker", True)
    verifying = reader.tool("verify")
    reader.touch(finger)
    verifying.wait(30)
    collecting.until_idle()
    screen.report("locker", False)
    assert screen.is_doubted != is_proof


@pytest.fixture
def dismissed(simulated):
    """Play a stranger, let the alarm lock, and end that lock with no key."""

    def play(**machine):
        simulated.machine.wiring.screen.sees_keys = lambda: True
        simulated.feed(STRANGER.events(100))
        simulated.wait(60)
        assert (simulated.state(), simulated.machine.lock_tries) == ("locked", 1)
        vars(simulated.machine).update(machine)
        simulated.unlock()
        simulated.wait(1.1)

    simulated.start()
    return play


def test_after_an_alarm_the_pin_is_asked_for_at_once_and_stands_in(simulated, dismissed):
    simulated.ask("set_pin", new=PIN)
    dismissed(entries=[PIN])
    status = simulated.status()
    assert (status["verified"], status["last_alarm"]["ended"]) == (True, "locked")
    simulated.wait(600)
    assert simulated.machine.lock_tries == 1


def test_whoever_does_not_give_the_pin_is_locked_out_again(simulated, dismissed):
    simulated.ask("set_pin", new=PIN)
    dismissed()
    assert len(simulated.machine.prompts) == 2 and not simulated.status()["verified"]
    simulated.wait(60)
    assert simulated.state() == "locked"


@pytest.mark.parametrize("lacking", ["a PIN", "a prompt"])
def test_where_nothing_can_be_asked_it_buys_time_and_no_trust(simulated, dismissed, lacking):
    class Broken:
        async def run(self):
            return Outcome.NO_PROMPT

    if lacking == "a prompt":
        simulated.ask("set_pin", new=PIN)
    dismissed(prompt=lambda *_: Broken())
    typing = STRANGER.events(3000, sitting=1)
    early = [key for key in typing if key.t - typing[0].t < TIME_TO_MEND - 5]
    simulated.play(early)
    assert simulated.machine.lock_tries == 1 and not simulated.status()["verified"]
    assert "The lock proved nothing" in simulated.machine.urgent
    simulated.play(typing[len(early) :][:200])
    assert simulated.state() == "locked"


def test_with_no_alarm_it_is_an_absence_and_nothing_is_asked(simulated):
    simulated.start()
    simulated.ask("set_pin", new=PIN)
    simulated.machine.wiring.screen.sees_keys = lambda: True
    assert simulated.ask("lock")
    simulated.unlock()
    simulated.wait(60)
    assert (simulated.state(), simulated.status()["verified"]) == ("guarding", False)
    assert not simulated.machine.prompts


def test_a_real_locker_that_takes_an_empty_password_proves_nothing(desktop, trained, processes):
    (processes.folder / "pam/i3lock").write_text("auth required pam_permit.so\n")
    trained.set_pin()
    trained.start()
    trained.feed(STRANGER.events(100))
    desktop.await_prompt()
    desktop.press(ESCAPE)
    trained.await_state("locked")
    time.sleep(3)
    desktop.type("\n")
    wait_for(lambda: trained.state() != "locked", "the unlock")
    assert not trained.status()["verified"]
    desktop.await_prompt()
    desktop.type(f"{PIN}\n")
    wait_for(lambda: trained.status()["verified"], "the proof")


@pytest.mark.parametrize("seconds", [2, GIVES_UP_WITHIN + 2])
def test_a_command_whose_lock_was_not_seen_makes_way_for_a_locker(desktop, trained, seconds):
    trained.set_profile(response={"lock_command": ["sleep", str(seconds)]})
    trained.start()
    trained.feed(STRANGER.events(100))
    wait_for(lambda: desktop.keyboard_is_grabbed() or trained.status()["verified"], "the end")
    assert not trained.status()["verified"]


def test_where_a_lock_may_go_unseen_such_a_command_is_doubted(sway, trained):
    trained.set_profile(response={"lock_command": ["sleep", "3"]})
    trained.start()
    trained.feed(STRANGER.events(100))
    trained.await_state("locked")
    trained.await_state("guarding")
    assert not trained.status()["verified"]
