"""`people`, `protect`, `undo` and `answer not-me`, on generated people."""

import json
import time

from substitution_guard.events import App
from substitution_guard.storage.snapshots import Snapshots
from substitution_guard.storage.store import Store

from ..generated.typing import OWNER, QUICK, STRANGER
from ..rigs.guard import PIN, Guard
from ..rigs.terminal import Terminal
from ..support import wait_for, write_trace


def names(guard):
    return [one["name"] for one in guard.json_lines("people")[0]["people"]]


def is_stopped(guard, typist):
    own = OWNER.events(100, sitting=1)
    events = own + typist.events(200, sitting=1, start=own[-1].t + 600)
    lines = guard.json_lines("replay", write_trace(guard.processes.folder / "visit", events))
    return any(line["action"] for line in lines)


def enroll_sam(guard, **options):
    trace = write_trace(guard.processes.folder / "sam", STRANGER.events(4000))
    return guard.ctl("enroll", "--person", "Sam", trace, "--json", **options)


def test_a_person_is_enrolled_moved_to_another_machine_and_forgotten_wholly(trained, tmp_path):
    trained.set_pin()
    own = Store(trained.paths.store).read().models
    enroll_sam(trained, stdin="0000", status=1)
    assert json.loads(enroll_sam(trained, stdin=PIN).stdout)["groups"]["typing"]["mature"]
    assert names(trained) == ["owner", "Sam"]
    assert (is_stopped(trained, STRANGER), is_stopped(trained, QUICK)) == (False, True)
    trained.ctl("report", page := tmp_path / "report.html")
    assert "The person Sam" in page.read_text()

    file = tmp_path / "all.zip"
    assert "people (Sam)" in trained.ctl("export", file, stdin=PIN).stdout
    other = Guard(trained.processes, tmp_path / "other")
    other.ctl("people", "add", "Kim")
    assert other.ctl("import", file).stdout.endswith("replaces all people: Kim\n")
    assert (names(other), is_stopped(other, STRANGER)) == (["owner", "Sam"], False)
    other.ctl("forget", "typing")
    assert other.json_lines("people")[0]["people"][1]["groups"]["typing"] == 0

    snapshots = Snapshots(Store(trained.paths.store))
    assert snapshots.times()
    assert "did you mean Sam" in trained.ctl("people", "remove", "Sim", status=2).stderr
    Store(trained.paths.store).database.keep_aside("A damaged store is kept in {}.")
    [aside] = trained.paths.state.glob("*damaged*")
    trained.ctl("people", "remove", "sam", stdin=PIN)
    assert not aside.exists()
    assert (Store(trained.paths.store).read().models, snapshots.times()) == (own, [])
    assert is_stopped(trained, STRANGER)


def test_a_running_guard_learns_whoever_is_added_and_says_who_is_there(trained):
    trained.set_pin()
    assert "while the guard is running" in " ".join(
        trained.ctl("people", "add", "Sam", stdin=PIN).stdout.split()
    )
    trained.start()
    assert "Hand over now" in trained.ctl("people", "add", "sam", stdin=PIN).stdout
    assert "learnt as Sam" in trained.status()["notices"][0]
    trained.feed(first := STRANGER.events(3500, start=time.time()))
    trained.feed(STRANGER.events(100, sitting=1, start=first[-1].t + 600))
    status = trained.status()
    assert (status["who"], status["last_alarm"], status["notices"]) == ("Sam", None, [])
    assert "yes, as Sam" in trained.ctl("status").stdout
    assert "Sam was recognised" in trained.ctl("history").stdout
    assert "typing: learnt" in trained.ctl("people").stdout.splitlines()[-1]


def test_protect_keeps_the_inherited_rule_and_the_comments_and_notices_a_misspelling(trained):
    mine = (
        "policy:\n  rules:\n    # why\n    - apps: [x]  # mine\n      challenge_below: 0.5\n# end\n"
    )
    trained.paths.profile.write_text(mine)
    trained.set_pin()
    trained.start()
    trained.feed([App(time.time(), "org.signal.Signal")])
    assert "org.signal.Signal" in trained.ctl("protect").stdout
    trained.ctl("protect", "Signal", stdin="0000", status=1)
    assert "did you mean org.signal.Signal" in trained.ctl("protect", "Signal", stdin=PIN).stderr
    assert "called Signal" in trained.ctl("profile", "check").stderr
    for _ in range(2):
        assert "did you mean" not in trained.ctl("protect", "*signal*", stdin=PIN).stderr
    protected = trained.json_lines("protect")[0]["protected"]
    assert (protected[0], protected[-2:]) == ("*keepass*", ["Signal", "*signal*"])
    trained.feed([App(time.time(), "org.signal.Signal")])
    assert trained.status()["last_alarm"]["reason"] == "a rule asks for proof here"

    assert "drop_rules" in trained.ctl("protect", "--remove", "keepassxc", status=2).stderr
    trained.stop()
    for app in ("signal", "*signal*"):
        trained.ctl("protect", "--remove", app, stdin=PIN)
    assert trained.paths.profile.read_text() == mine
    assert "is not protected" in trained.ctl("protect", "--remove", "signal", status=2).stderr


def test_undo_says_what_it_will_do_and_can_be_undone(guard):
    guard.enroll(OWNER.events(500))
    guard.enroll(OWNER.events(3000, sitting=1, device="desk"))
    mature = Store(guard.paths.store).read().models
    told = guard.ctl("undo", "0h").stdout
    assert "typing: learnt -> learning" in told and "desk will be forgotten" in told
    assert Store(guard.paths.store).read().models != mature
    assert "-> learnt" in guard.ctl("undo", "0h").stdout
    assert Store(guard.paths.store).read().models == mature


def test_a_rule_for_unfamiliar_places_is_not_taken_for_protection(trained):
    mine = (
        "policy:\n  rules:\n    - {apps: [Signal], unfamiliar_place: true, require_proof: true}\n"
    )
    trained.paths.profile.write_text(mine)
    assert "Signal" not in trained.json_lines("protect")[0]["protected"]
    trained.ctl("protect", "Signal")
    assert "Signal" in trained.json_lines("protect")[0]["protected"]
    trained.ctl("protect", "--remove", "Signal")
    assert trained.paths.profile.read_text() == mine


def test_at_a_terminal_removing_a_person_first_says_that_the_copies_go_too(trained):
    trained.ctl("people", "add", "Kim")
    terminal = Terminal(trained.processes, f"guardctl --home {trained.home} people remove Kim")
    terminal.await_text("guardctl undo")
    assert names(trained) == ["owner", "Kim"]
    terminal.type("y\n")
    wait_for(lambda: names(trained) == ["owner"], "Kim to be forgotten")
