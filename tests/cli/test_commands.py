"""`guardctl` with no daemon."""

import os
import pty
import subprocess
from dataclasses import replace

import pytest

from substitution_guard.cli.commands import feed
from substitution_guard.events import Wifi, as_taps
from substitution_guard.storage.bundle import to_bundle
from substitution_guard.storage.store import Contents, Store

from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import PIN, Guard
from ..support import as_lines, write_trace


@pytest.fixture
def traces(tmp_path):
    owner = write_trace(tmp_path / "owner.jsonl", OWNER.events(300, sitting=1))
    return owner, write_trace(tmp_path / "stranger.jsonl", STRANGER.events(300))


def stored(guard):
    return {path: path.read_bytes() for path in guard.home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", ["status", "feed"])
def test_without_the_daemon_the_exit_status_is_3(guard, command):
    assert "not running" in guard.ctl(command, status=3).stderr


def test_score_is_null_until_there_is_a_model(guard, traces):
    assert guard.json_lines("score", traces[0]) == [
        {"trace": traces[0], "score": None, "groups": {}}
    ]
    guard.enroll(OWNER.events(500))
    owner, stranger = guard.json_lines("score", *traces)
    assert 1 > owner["score"] > 0.5 > stranger["score"] > 0
    assert owner["groups"]["typing"]["u"] == pytest.approx(owner["score"])


def test_replay_reports_each_update_and_stores_nothing(trained, traces):
    before = stored(trained)
    lines = trained.json_lines("replay", *traces)
    assert {tuple(line) for line in lines} == {
        ("trace", "t", "confidence", "verified", "groups", "action")
    }
    actions = {(line["trace"], line["action"]) for line in lines}
    assert actions == {(traces[0], None), (traces[1], None), (traces[1], "challenge")}
    assert {line["t"] for line in lines if line["action"]} <= {e.t for e in STRANGER.events(300)}
    assert "alarms 0" in trained.ctl("replay", "--profile", "observe", traces[1]).stdout
    assert stored(trained) == before


def test_replay_with_learning_lives_the_traces_as_one_life_and_stores_nothing(guard, tmp_path):
    guard.enroll(OWNER.events(100))
    before = stored(guard)
    typed = OWNER.events(4000, sitting=1), STRANGER.events(100, start=1_700_001_000.0)
    life = [write_trace(tmp_path / f"{n}.jsonl", events) for n, events in enumerate(typed)]
    assert not any(line["groups"]["typing"]["u"] for line in guard.json_lines("replay", *life))
    lines = guard.json_lines("replay", "--learn", *life)
    assert {line["trace"] for line in lines if line["action"]} == {life[1]}
    assert lines[-1]["groups"]["typing"]["mature"]
    assert stored(guard) == before


@pytest.mark.parametrize(
    ("command", "grain", "form", "cause"),
    [
        ("enroll", 1, list, "whole seconds"),
        ("enroll", 1, as_taps, "whole seconds"),
        ("enroll", 0.1, list, "in steps of 0.1 seconds"),
        ("score", 1, list, "whole seconds"),
        ("replay", 2, list, "in steps of 2 seconds"),
    ],
)
def test_key_times_too_coarse_to_be_typing_are_refused(
    trained, tmp_path, command, grain, form, cause
):
    events = [replace(key, t=key.t // grain * grain) for key in OWNER.events(150)]
    before, path = stored(trained), write_trace(tmp_path / "coarse.jsonl", form(events))
    message = " ".join(trained.ctl(command, path, status=2).stderr.split())
    assert f"its key times are {cause}, which is too coarse" in message
    assert stored(trained) == before


def test_an_ordinary_clock_tick_is_fine_enough(guard):
    guard.enroll([replace(key, t=key.t // 0.032 * 0.032) for key in OWNER.events(300)])
    assert "typing" in Store(guard.paths.store).read().models


def test_enroll_takes_traces_in_any_order(processes, tmp_path, traces):
    days = [
        write_trace(tmp_path / f"{n}.jsonl", OWNER.events(500, n, start=86_400.0 * n))
        for n in (1, 2)
    ]
    scores = []
    for name, order in (("a", days), ("b", days[::-1])):
        guard = Guard(processes, tmp_path / name)
        guard.ctl("enroll", *order)
        scores.append(guard.json_lines("score", traces[0]))
    assert scores[0] == scores[1]


@pytest.mark.parametrize("command", ["enroll", "score", "replay"])
def test_a_bad_trace_is_named_and_changes_nothing(trained, traces, tmp_path, command):
    bad = tmp_path / "bad.jsonl"
    bad.write_text(as_lines(STRANGER.events(50)) + '{"t":1,"kind":"key","down":true}\n')
    before = stored(trained)
    message = trained.ctl(command, traces[0], bad, status=2).stderr
    assert f'{bad}, line 101: "code" is missing' in message
    assert stored(trained) == before


def test_a_trace_with_nothing_to_learn_is_refused(guard, tmp_path):
    empty = write_trace(tmp_path / "empty.jsonl", [])
    assert "nothing here" in guard.ctl("enroll", empty, status=2).stderr


def test_a_name_cannot_drive_the_terminal(guard):
    assert "\x1b" not in guard.ctl("score", "a\x1b]0;b\x07.jsonl", status=2).stderr


def test_a_bad_profile_stops_every_command_that_uses_it(guard, traces):
    guard.set_profile(policy={"lock_bellow": 0.1})
    for command in (["run"], ["score", traces[0]], ["replay", traces[0]], ["profile", "check"]):
        assert "profile.yaml, line 1: policy.lock_bellow" in guard.ctl(*command, status=2).stderr


def test_the_pin_guards_what_changes_trust(trained, traces):
    trained.set_pin()
    before = stored(trained)
    assert PIN.encode() not in b"".join(before.values())
    models = Store(trained.paths.store).read()
    for command in (["enroll", traces[1]], ["relearn"], ["pin", "set"], ["pin", "clear"]):
        assert "wrong PIN" in trained.ctl(*command, stdin="0000\n9999\n", status=1).stderr
        assert "differ" in trained.ctl("pin", "set", stdin=f"{PIN}\n1234\n1235\n", status=2).stderr
    assert Store(trained.paths.store).read() == models
    trained.ctl("pin", "set", stdin=f"{PIN}\r\n1234\r\n")
    trained.ctl("relearn", "typing", stdin="1234\n")
    assert trained.json_lines("score", traces[0])[0]["score"] is None


def test_at_a_terminal_the_pin_is_asked_for_twice_and_not_shown(guard, processes):
    ours, theirs = pty.openpty()
    command = ("guardctl", "--home", guard.home, "pin", "set")
    process = processes.start(*command, stdin=theirs, stdout=theirs, stderr=theirs)
    shown = b""
    for prompt in (b"New PIN: ", b"again: "):
        while not shown.endswith(prompt):
            shown += os.read(ours, 100)
        os.write(ours, b"86420\n")
    assert process.wait(20) == 0
    assert b"86420" not in shown + os.read(ours, 100)
    guard.ctl("pin", "clear", stdin="86420")


def test_without_a_home_the_xdg_places_are_used(processes, tmp_path, traces):
    env = processes.env | {"XDG_STATE_HOME": str(tmp_path / "xdg")}
    subprocess.run(["guardctl", "enroll", traces[0]], env=env, check=True)
    assert (tmp_path / "xdg" / "substitution-guard" / "guard.db").exists()


def test_a_home_may_begin_with_a_tilde_that_no_shell_has_expanded(processes, tmp_path, traces):
    command = ["guardctl", "--home=~/mine", "enroll", traces[0]]
    subprocess.run(command, env=processes.env, cwd=tmp_path, check=True)
    assert (processes.folder / "mine/state/guard.db").exists()


def test_a_device_is_forgotten_by_the_name_that_is_shown(guard):
    guard.enroll(OWNER.events(100, device="odd\n  name"))
    (told,) = guard.ctl("forget", "--device", "x", status=2).stderr.splitlines()
    assert told.endswith(r"odd\n  name")
    guard.ctl("forget", "--device", r"odd\n  name")
    assert "none has been learnt" in guard.ctl("forget", "--device", "x", status=2).stderr


def test_a_name_in_an_import_cannot_pass_for_advice(guard, tmp_path):
    (forged := tmp_path / "model.zip").write_bytes(to_bundle(Contents(models={"a\n  sudo b": b""})))
    (told,) = guard.ctl("import", forged, status=2).stderr.splitlines()
    assert told.endswith(r"a\n  sudo b")


def test_an_export_says_when_it_would_need_the_places(guard, tmp_path):
    guard.enroll([Wifi(1e9 + 600 * n, ("a",)) for n in range(20)])
    assert "add --places" in guard.ctl("export", tmp_path / "model.zip", status=1).stderr


def test_a_pipe_that_closes_before_the_last_lines_ends_it_quietly(trained, tmp_path):
    short = write_trace(tmp_path / "short.jsonl", OWNER.events(30, sitting=1))
    reading, writing = os.pipe()
    os.close(reading)
    command = ("guardctl", "--home", trained.home, "replay", "--json", short)
    replay = trained.processes.start(*command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (replay.communicate()[1], replay.returncode) == (b"", 1)


def test_feed_sends_a_long_trace_in_parts_that_a_slow_guard_can_take_in_time(tmp_path):
    lines = as_lines(OWNER.events(2000)).encode()
    (tmp_path / "long.jsonl").write_bytes(lines)
    with (tmp_path / "long.jsonl").open() as trace:
        parts = list(feed._checked_batches(trace.fileno()))
    assert b"".join(parts) == lines
    assert max(map(len, parts)) <= feed.LARGEST_PART < len(lines)
