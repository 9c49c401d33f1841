"""A finger beside the PIN, against real fprintd and libfprint's virtual reader."""

import asyncio
import json
import signal
import subprocess
import time

import pytest

from substitution_guard.engine.alarm import Outcome
from substitution_guard.platforms.linux.connections.bus import ANSWERS_WITHIN
from substitution_guard.platforms.linux.prompting.pinentry import Pinentry
from substitution_guard.platforms.linux.setup.finger_check import finger_check
from substitution_guard.storage.paths import Home

from ...rigs.desktop import adopt_environment
from ...rigs.fingerprint import ENROL, FOR_OTHERS, VERIFY, FingerprintReader
from ...rigs.guard import PIN
from ...rigs.prompts import WaitingPinentry, challenge, settings
from ...support import ROOT, wait_for


@pytest.fixture
def reader(processes, bus, monkeypatch):
    adopt_environment(processes, monkeypatch)
    rig = FingerprintReader(processes, bus)
    rig.enrol("owner")
    return rig


@pytest.fixture
def pinentry(processes):
    return WaitingPinentry(processes)


def answer(reader, pinentry, person):
    """Return how it ends, and check that the reader is then free."""

    async def is_right(entry, _):
        return entry == PIN

    async def scene():
        prompt = challenge([Pinentry(pinentry.command)], is_right)
        outcome, _ = await asyncio.gather(prompt.run(), asyncio.to_thread(person))
        await asyncio.to_thread(wait_for, lambda: not reader.is_claimed, "the reader's release")
        return outcome

    return asyncio.run(scene())


def test_the_owners_finger_passes_after_a_smudge_and_a_wrong_one(reader, pinentry):
    def person():
        for command in ("RETRY 0", "SCAN stranger", "SCAN owner"):
            reader.send(command)

    assert answer(reader, pinentry, person) is Outcome.PASSED
    assert reader.scans == 2


def test_three_wrong_fingers_leave_only_the_pin_though_another_user_enrolled_them(reader, pinentry):
    reader.enrol("colleague", "daemon")

    def person():
        wait_for(lambda: reader.scans, "the reader")
        time.sleep(1.2)
        for _ in range(3):
            reader.touch("colleague")
        wait_for(lambda: not reader.is_claimed, "the reader's release")
        pinentry.enter("0000")
        pinentry.await_text("Wrong PIN")
        assert "fingerprint" not in pinentry.shown[-1]
        pinentry.enter(PIN)

    assert answer(reader, pinentry, person) is Outcome.PASSED
    assert reader.scans == 3


def test_the_reader_is_free_by_the_time_of_the_lock(reader, pinentry):
    async def scene():
        asking = asyncio.create_task(
            challenge([Pinentry(pinentry.command)], None, pin_deadline=4).run()
        )
        await asyncio.to_thread(wait_for, lambda: reader.is_claimed, "the claim")
        return await asking, reader.is_claimed

    assert asyncio.run(scene()) == (Outcome.SILENCE, False)


@pytest.mark.parametrize("trouble", ["busy", "hung", "failing", "killed", "turned off"])
def test_the_pin_waits_for_no_reader(reader, pinentry, trouble):
    if trouble == "busy":
        other = reader.tool("verify")
        wait_for(lambda: reader.scans, "the other claim")

    async def is_right(entry, _):
        return entry == PIN

    def person():
        pinentry.await_text("PIN")
        if trouble in ("hung", "failing", "killed"):
            wait_for(lambda: reader.scans, "the reader")
        if trouble == "failing":
            reader.send("ERROR 0")
        elif trouble in ("hung", "killed"):
            reader.daemon.send_signal(signal.SIGSTOP if trouble == "hung" else signal.SIGKILL)
        elif trouble == "busy":
            time.sleep(2)  # The guard must find the reader claimed before the claim ends.
            reader.touch("owner")  # Its match is broadcast, but was not the guard's to ask.
            assert other.wait(30) == 0
        time.sleep(1.3)

    async def scene():
        prompt = challenge(
            [Pinentry(pinentry.command)], is_right, fingerprint=trouble != "turned off"
        )
        asking = asyncio.create_task(prompt.run())
        await asyncio.to_thread(person)
        assert not asking.done()
        await asyncio.to_thread(pinentry.enter, PIN)
        async with asyncio.timeout(2):  # Far less than the wait for the reader.
            outcome = await asking
        reader.daemon.send_signal(signal.SIGCONT)
        return outcome

    assert asyncio.run(scene()) is Outcome.PASSED
    assert reader.scans == (trouble != "turned off")


def test_a_reader_that_is_slow_to_start_still_answers(reader, pinentry):
    def person():
        time.sleep(ANSWERS_WITHIN + 2)
        reader.daemon.send_signal(signal.SIGCONT)
        reader.touch("owner")

    reader.daemon.send_signal(signal.SIGSTOP)
    assert answer(reader, pinentry, person) is Outcome.PASSED


def test_doctor_says_whether_a_finger_can_answer(reader, tmp_path):
    def finding(has_pin=True, **changes):
        status = {"pin_set": has_pin}
        check = asyncio.run(finger_check(Home.at(tmp_path), status, settings(**changes)))
        return f"{'ok' if check.ok else 'warn'}: {check.detail}"

    assert finding().startswith("ok: a finger can answer: right-index-finger on Virtual")
    assert finding(has_pin=False) == "warn: no finger can answer until a PIN is set"
    assert finding(fingerprint=False) == "ok: no finger can answer: the profile turns it off"
    reader.polkit.allowed = {VERIFY, ENROL}
    assert finding().endswith("could now enrol their own finger")
    assert reader.tool("delete").wait(30) == 0
    assert finding().startswith("warn: no finger can answer")
    reader.daemon.kill()
    reader.daemon.wait()
    assert finding() == "ok: no finger can answer: there is no reader, or no fprintd"


def test_polkits_rule_lets_only_the_service_verify_and_nobody_enrol(processes):
    script = f"""
    let rule;
    const polkit = {{addRule: one => rule = one, Result: {{YES: 'yes'}}}};
    {(ROOT / "systemd/substitution-guard.rules").read_text()}
    for (const user of ['substitution-guard', 'alice'])
        print({json.dumps([VERIFY, FOR_OTHERS, ENROL])}.filter(id => rule({{id}}, {{user}})));
    """
    granted = subprocess.check_output(["gjs", "-c", script], env=processes.env, text=True)
    assert granted.splitlines() == [f"{VERIFY},{FOR_OTHERS}", ""]
