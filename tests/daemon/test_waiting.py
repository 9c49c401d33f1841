"""What the daemon does as time passes, or its clock is set: in simulation, so nothing sleeps."""

import asyncio
import json

import pytest
import structlog

from substitution_guard.control import approval
from substitution_guard.control.client import greeting
from substitution_guard.control.protocol import WriteModels
from substitution_guard.daemon import claims, model_sync, saver, trainer
from substitution_guard.daemon.control import sensor, server
from substitution_guard.daemon.input_watch import BLINKS_FOR
from substitution_guard.errors import GuardError
from substitution_guard.events import App, Location, Move
from substitution_guard.platforms.host.tasks import spawn
from substitution_guard.storage.checkpoint import APPROVAL_LASTS, Checkpoint
from substitution_guard.storage.history import History, read_snapshot
from substitution_guard.storage.pin_gate import FIRST_WAIT
from substitution_guard.storage.store import Store

from ..generated.person import whole_contents
from ..generated.typing import ANOTHER, OWNER, QUICK, STRANGER
from ..rigs.guard import FEED, PIN
from ..support import as_lines

HOUR = 3600


def stored_typing(guard):
    return Store(guard.paths.store).read().models["typing"]


def lock_out(guard, typist=STRANGER):
    guard.feed(typist.events(400))
    assert guard.state() == "locked"
    guard.unlock()
    return guard.status()["last_alarm"]["id"]


def test_a_pause_ends_at_its_time_and_a_suspend_counts(simulated):
    simulated.start()
    simulated.ask("pause", seconds=600)
    simulated.wait(299)
    simulated.clock.suspend(300)
    assert simulated.state() == "paused"
    simulated.wait(2)
    assert simulated.state() == "guarding"


@pytest.mark.parametrize("reboots", [False, True])
@pytest.mark.parametrize("by", [-5 * HOUR, -30, 5 * HOUR])
@pytest.mark.parametrize("is_running", [True, False])
def test_no_setting_of_the_clock_stretches_a_pause(simulated, by, reboots, is_running):
    simulated.start()
    simulated.ask("pause", seconds=600)
    simulated.wait(100)
    simulated.clock.set(by * is_running)
    simulated.stop()
    simulated.clock.set(by * (not is_running))
    if reboots:
        simulated.clock.reboot()
    simulated.start()
    pause = simulated.status()["pause"]
    if reboots and by > 0 and not is_running:  # That cannot be told from five hours switched off.
        assert pause is None
    else:
        assert pause["ends_in"] == pytest.approx(500)


def test_a_stop_is_approved_for_a_minute_whatever_the_clock_says(simulated):
    def must_lock():
        now = simulated.clock.moment()
        return Checkpoint.read(Store(simulated.paths.store), now).stop_must_lock(now)

    simulated.start()
    simulated.ask("approve_stop")
    simulated.clock.set(-HOUR)
    simulated.wait(APPROVAL_LASTS - 1)
    simulated.stop()
    assert not must_lock()
    simulated.wait(2)
    assert must_lock()


def test_a_guests_time_ends_with_a_notice(simulated):
    simulated.start()
    simulated.ask("guest", seconds=1800)
    simulated.wait(1799)
    assert "The guest's time is over" not in simulated.machine.notifications
    simulated.wait(2)
    assert "The guest's time is over" in simulated.machine.notifications


@pytest.mark.parametrize(("waited", "answer"), [(claims.OPEN_FOR - 1, "me"), (61, None)])
def test_with_no_pin_a_claim_is_open_only_just_after_the_unlock(simulated, waited, answer):
    simulated.start()
    alarm = lock_out(simulated)
    simulated.wait(waited)
    if answer:
        simulated.ask("answer", id=alarm, answer="me")
    else:
        with pytest.raises(GuardError, match="only within a minute"):
            simulated.ask("answer", id=alarm, answer="me")
    assert simulated.status()["last_alarm"].get("answer") == answer


def test_it_says_when_it_backs_off_and_that_ends_in_an_hour(simulated):
    simulated.set_profile(policy={"prove_on_return": False})
    simulated.start()
    # A state that has been claimed is accepted, so each is unlike the one before.
    for state in STRANGER, ANOTHER, QUICK:
        simulated.ask("answer", id=lock_out(simulated, state), answer="me")
    assert simulated.state() == "guarding"
    assert "guardctl relearn" in simulated.status()["notices"][0]
    assert "The guard will ask less for an hour" in simulated.machine.notifications
    simulated.wait(HOUR + 1)
    assert simulated.status()["notices"] == []


def test_wrong_pins_bar_the_right_one_only_for_a_while(simulated):
    simulated.start()
    simulated.ask("set_pin", new=PIN)
    for entry, told in [("0000", "wrong PIN")] * 3 + [(PIN, "try again in 30s")]:
        with pytest.raises(GuardError, match=told):
            simulated.ask("authorise", pin=entry)
    simulated.wait(FIRST_WAIT)
    simulated.ask("authorise", pin=PIN)


def test_a_lock_that_failed_is_tried_ever_less_often_until_it_holds(simulated):
    simulated.start()
    simulated.machine.can_lock = False
    simulated.feed(STRANGER.events(300))
    simulated.wait(HOUR)
    assert 30 < simulated.machine.lock_tries < 70
    assert simulated.machine.notifications.count("The screen is not locked") == 1
    simulated.machine.can_lock = True
    simulated.wait(90)
    status = simulated.status()
    assert (status["state"], status["last_alarm"]["ended"]) == ("locked", "locked")


def test_a_blind_guard_says_so_loudly_until_input_comes(simulated):
    simulated.start()
    simulated.wait(BLINKS_FOR - 1)
    assert simulated.status()["blind"] and not simulated.machine.notifications
    simulated.wait(2)
    assert simulated.machine.urgent == ["The guard is blind"]
    simulated.connect(FEED + as_lines([Move(1, 0, 0)]).encode())
    simulated.wait(1)
    assert not simulated.status()["blind"]
    simulated.stop()
    assert read_snapshot(History(simulated.paths.history).snapshot()).journal[-1]["lasted"] == 1


def test_an_exemption_ends_with_the_sensor_that_follows_the_focus(simulated):
    def is_exempt():
        return "exempt application" in str(simulated.status()["notices"])

    simulated.set_profile(policy={"exempt_apps": ["game"]})
    simulated.start()
    game = [App(simulated.clock.wall(), "game")]
    _, writer = simulated.connect(FEED + as_lines(game).encode())
    simulated.wait(sensor.STAYS_FOR + 1)
    assert is_exempt()
    writer.close()
    simulated.wait(1)
    assert not is_exempt()
    simulated.feed(game)
    assert is_exempt()


def test_requests_that_stall_are_cut_off_and_crowd_out_only_their_own_kind(simulated):
    simulated.start()
    stalled = [simulated.connect(), simulated.connect(greeting(WriteModels(9, "import")))]
    sensors = [simulated.connect(FEED) for _ in range(server.MOST_AT_ONCE["feed"])]
    assert [simulated.run(reader.read()) for reader, _ in stalled] == [b"", b""]
    with pytest.raises(GuardError, match="128 `feed` requests are open already"):
        simulated.feed([])
    assert simulated.state() == "guarding"
    sensors[0][1].close()
    simulated.wait(1)
    assert lock_out(simulated)


def test_what_is_learnt_is_saved_unasked(simulated):
    simulated.start()
    simulated.wait(HOUR)
    simulated.feed(OWNER.events(1100, sitting=1))
    assert stored_typing(simulated) == whole_contents().models["typing"]
    simulated.wait(saver.SAVE_AFTER + 1)
    assert stored_typing(simulated) != whole_contents().models["typing"]


def test_a_failed_save_is_tried_again_with_no_more_input(simulated, monkeypatch):
    def dump(_):
        raise ZeroDivisionError("what was typed")

    simulated.start()
    with monkeypatch.context() as broken:
        broken.setattr(model_sync, "pack", dump)
        simulated.feed(OWNER.events(1500, sitting=1))
        simulated.wait(saver.SAVE_AFTER + 1)
        assert simulated.status()["notices"][0].endswith("cannot save: ZeroDivisionError")
    simulated.wait(saver.SAVE_AFTER + 1)
    assert not simulated.status()["notices"]
    assert stored_typing(simulated) != whole_contents().models["typing"]


@pytest.mark.parametrize("every", [1, 60])
@pytest.mark.parametrize("stamp", ["five minutes back", "five minutes on", "always the same"])
def test_a_sensor_with_a_wrong_clock_neither_hides_a_stranger_nor_troubles_the_owner(
    simulated, stamp, every
):
    async def sense(writer):
        while True:
            now = simulated.clock.wall()
            t = {"five minutes back": now - 300, "five minutes on": now + 300}.get(stamp, 1e9)
            writer.write(as_lines([Location(t, 10, 10, 30)]).encode())
            await asyncio.sleep(every)

    async def begin(writer):
        spawn(sense(writer))

    simulated.set_profile(extends="strict")
    simulated.start()
    simulated.play(OWNER.events(60, sitting=2))
    simulated.run(begin(simulated.connect(FEED)[1]))
    simulated.play(OWNER.events(900, sitting=1))
    status = simulated.status()
    assert (status["verified"], status["last_alarm"]) == (True, None)
    simulated.play(STRANGER.events(60))
    assert simulated.status()["last_alarm"]["reason"] == "typing"


@pytest.mark.parametrize("by", [-365 * 24 * HOUR, -1, 10 * HOUR])
def test_setting_the_clock_is_no_absence_and_a_suspend_is(simulated, by):
    simulated.start()
    simulated.play(OWNER.events(100, sitting=1))
    simulated.clock.set(by)
    simulated.play(OWNER.events(3, sitting=2))
    assert simulated.status()["verified"]
    simulated.clock.suspend(HOUR)
    assert simulated.status()["verification"]["ended_by"] == "an absence"


def test_a_task_that_dies_ends_the_process_and_its_error_is_not_quoted(simulated):
    async def die():
        raise KeyError("what was typed")

    async def begin():
        spawn(die())
        await asyncio.sleep(1)

    simulated.start()
    with structlog.testing.capture_logs() as logged, pytest.raises(SystemExit, match="has failed"):
        simulated.run(begin())
    assert [one["event"] for one in logged] == ["a task failed"]
    assert "what was typed" not in json.dumps(logged)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (r'fuser: "\ud800"', "line 1: fuser: it holds"),
        (r'extends: "~\0"', "line 1: extends: it holds"),
        ("# What no check has foreseen.", "ZeroDivisionError"),
    ],
)
def test_no_profile_file_ends_the_guard_or_bars_its_start(simulated, monkeypatch, text, told):
    def goes_on():
        simulated.play(OWNER.events(50, sitting=1))
        (notice,) = simulated.status()["notices"]
        return notice.startswith("The earlier profile stays in force") and told in notice

    simulated.start()
    simulated.ask("set_pin", new=PIN)
    simulated.paths.profile.write_text(text)
    if told == "ZeroDivisionError":
        monkeypatch.setattr(approval, "resolve_profile", lambda _: 1 / 0)
    assert goes_on()
    simulated.stop()
    simulated.start()
    assert goes_on()


def test_a_training_that_goes_wrong_ends_neither_the_guard_nor_the_trainer(simulated, monkeypatch):
    async def from_another_version(job):
        jobs.append(job)
        return {}

    jobs = []
    monkeypatch.setattr(trainer, "train_in_child", from_another_version)
    simulated.set_profile(groups={"typing": {"members": ["pga", "adifa_gm"]}})
    simulated.start()
    simulated.wait(saver.SAVE_AFTER + 1)
    assert len(jobs) > 1


def test_a_lock_stays_owed_where_the_system_does_not_tell_one_boot_from_another(simulated):
    simulated.clock.boot = None
    simulated.start()
    simulated.machine.can_lock = False
    simulated.feed(STRANGER.events(300))
    simulated.wait(1)
    simulated.stop()
    simulated.start()
    simulated.wait(90)
    assert simulated.state() == "locked"


def test_a_sensors_quick_moves_are_merged_and_lose_neither_distance_nor_device(simulated):
    simulated.start()
    taken = []
    simulated.app.guard.take = lambda event, is_live: taken.append(event)
    moves = [Move(1e9 + n / 1000, 1, -2, "mouse" if n < 500 else "pad") for n in range(1000)]
    with pytest.raises(GuardError, match="line 1001"):
        simulated.ask("feed", f"{as_lines(moves)}rubbish\n".encode())
    assert 125 <= len(taken) < 140
    for device in ("mouse", "pad"):
        assert sum(move.dx for move in taken if move.device == device) == 500
