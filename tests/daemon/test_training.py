"""The running daemon, with classifiers that the profile has chosen."""

from pathlib import Path

from ..generated.typing import OWNER, STRANGER
from ..support import wait_for, write_trace

MEMBERS = ["adifa_gm", "pga", "svm_rbf"]


def test_the_daemon_trains_in_a_child_and_then_judges_with_the_ensemble(guard, tmp_path):
    guard.set_profile(groups={"typing": {"members": MEMBERS, "combiner": "tupso"}})
    guard.start()
    guard.enroll(OWNER.events(6000))
    wait_for(lambda: "event='trained'" in guard.log.read_text(), "training", seconds=120)
    guard.feed(OWNER.events(500, sitting=1))
    assert list(guard.status()["groups"]["typing"]["members"]) == MEMBERS
    assert "/scipy/" not in Path(f"/proc/{guard.daemon.pid}/maps").read_text()
    guard.feed(STRANGER.events(500))
    assert guard.status()["last_alarm"]["reason"] == "typing"
    (line,) = guard.json_lines("score", write_trace(tmp_path / "t.jsonl", STRANGER.events(500)))
    assert list(line["groups"]["typing"]["members"]) == MEMBERS
