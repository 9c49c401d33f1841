"""`guardctl profile`, with and without the real daemon."""

import json
import os
import pty

from ..rigs.guard import PIN


def challenge_below(guard):
    return guard.status()["thresholds"]["challenge_below"]


def edit(guard, script, **options):
    """Run `profile edit`, with an editor that does this to the file in $1."""
    editor = guard.processes.folder / "editor"
    editor.write_text(f"#!/bin/sh\n{script}\n")
    editor.chmod(0o755)
    guard.processes.env["EDITOR"] = str(editor)
    return guard.ctl("profile", "edit", **options)


def test_use_needs_the_pin_applies_at_once_and_outlives_a_restart(guard):
    guard.set_pin()
    guard.start()
    assert "wrong PIN" in guard.ctl("profile", "use", "strict", stdin="0000", status=1).stderr
    assert not guard.paths.profile.exists()
    assert challenge_below(guard) == 0.3

    told = guard.ctl("profile", "use", "strict", stdin=PIN).stdout
    assert "policy.challenge_below: 0.3 -> 0.6" in told
    assert challenge_below(guard) == 0.6
    assert "* strict" in guard.ctl("profile", "list").stdout
    guard.stop()
    guard.start()
    assert challenge_below(guard) == 0.6
    assert not guard.status()["notices"]


def test_show_says_where_a_value_came_from_and_whether_it_is_in_force(guard):
    guard.set_pin()
    guard.start()
    guard.paths.profile.write_text("extends: strict\n\npolicy:\n  lock_below: 0.2\n")
    (shown,) = guard.json_lines("profile", "show")
    origins = {key: one["file"].rpartition("/")[2] for key, one in shown["settings"].items()}
    assert origins["policy.challenge_below"] == "strict.yaml"
    assert origins["history.keep"] == "balanced.yaml"
    own = {"value": 0.2, "file": str(guard.paths.profile), "line": 4}
    assert shown["settings"]["policy.lock_below"] == own
    assert not shown["in_force"]
    text = guard.ctl("profile", "show").stdout
    assert "policy.lock_below: 0.02 -> 0.2" in text
    assert max(map(len, text.splitlines())) <= 80

    guard.ctl("profile", "use", stdin=PIN)
    assert guard.json_lines("profile", "show")[0]["in_force"]
    assert challenge_below(guard) == 0.6


def test_use_keeps_the_owners_lines_and_says_which_override(guard, tmp_path):
    guard.home.mkdir()
    kept = tmp_path / "dotfiles.yaml"
    kept.write_text("# mine\nextends: observe # for now\npolicy: {challenge_below: 0.05}\n")
    guard.paths.profile.symlink_to(kept)
    assert "above challenge_below" in guard.ctl("profile", "use", "strict", status=2).stderr
    other = tmp_path / "my #1.yaml"
    other.write_text("fuser: average\n")
    assert "challenge_below: 0.3 -> 0.05" in guard.ctl("profile", "use", other).stdout
    assert kept.read_text().startswith(f'# mine\nextends: "{other}" # for now\npolicy')


def test_a_bad_edit_or_a_wrong_pin_loses_nothing(guard):
    guard.set_pin()
    guard.start()
    typo = "sed -i 's/#challenge_below: 0.3/challenge_below: 0,4/' \"$1\""
    assert "write 0.4" in edit(guard, typo, stdin=PIN, status=2).stderr
    assert "reopens" in edit(guard, 'sed -i s/0,4/0.4/ "$1"', stdin="0000", status=1).stderr
    assert not guard.paths.profile.exists()
    assert challenge_below(guard) == 0.3

    told = edit(guard, "true", stdin=PIN).stdout
    assert told.count("->") == 1, "the first file must itself change nothing"
    assert challenge_below(guard) == 0.4
    assert [path.name for path in guard.home.glob("profile*")] == ["profile.yaml"]


def test_an_old_draft_does_not_undo_a_later_change(guard):
    edit(guard, 'echo oops > "$1"', status=2)
    guard.ctl("profile", "use", "relaxed")
    edit(guard, "true")
    assert "extends: relaxed" in guard.paths.profile.read_text()
    assert (guard.home / "profile.draft.old").read_text() == "oops\n"


def test_check_warns_of_a_rule_that_does_nothing(guard):
    guard.set_profile(policy={"rules": [{"apps": ["a"], "challenge_below": 0.1}]})
    assert "policy.rules.0 does nothing" in guard.ctl("profile", "check").stderr
    assert not guard.ctl("profile", "check", "strict").stderr
    assert "extends" in json.loads(guard.ctl("profile", "schema").stdout)["properties"]


def test_use_names_a_fault_at_the_line_that_it_has_on_disk(guard):
    guard.home.mkdir()
    guard.paths.profile.write_text("policy:\n  challenge_below: 0.05\n")
    assert "profile.yaml, line 2: " in guard.ctl("profile", "use", "strict", status=2).stderr


def test_use_refuses_a_name_that_yaml_cannot_hold(guard, tmp_path):
    (latin := tmp_path / os.fsdecode(b"caf\xe9.yaml")).touch()
    assert "cannot be rewritten" in guard.ctl("profile", "use", latin, status=2).stderr


def test_show_keeps_the_line_of_a_file_with_a_long_name(guard, tmp_path):
    (long := tmp_path / "the-profile-that-i-use-when-travelling.yaml").write_text("\nfuser: max\n")
    assert "travelling.yaml:2  max" in guard.ctl("profile", "show", long).stdout


def test_a_second_run_at_a_terminal_leaves_the_running_guards_profile_alone(guard):
    guard.start()
    ours, theirs = pty.openpty()
    command = ("guardctl", "--home", guard.home, "run", "--profile", "observe")
    assert guard.processes.start(*command, stdin=theirs, stderr=theirs).wait(60) == 1
    assert b"already running" in os.read(ours, 1000)
    assert guard.status()["profile"] == "balanced"


def test_status_gives_each_fault_of_a_profile_a_line(guard):
    guard.start()
    guard.set_profile(fusor="max", polcy={})
    with guard.sensor():
        shown = guard.ctl("status").stdout
    assert shown.count("\n! ") == 2
    assert "\\n" not in shown
