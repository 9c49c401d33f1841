from pathlib import Path

import pytest

from substitution_guard.errors import BadInput
from substitution_guard.profile.files import load_profile
from substitution_guard.profile.schema import profile_schema, settings
from substitution_guard.profile.yaml_edit import with_values

from ..support import profile_from


def test_the_shipped_profiles_are_in_order_of_strictness():
    below = [load_profile(n).policy.challenge_below for n in ("relaxed", "balanced", "strict")]
    assert below == sorted(set(below))
    assert not load_profile("observe").policy.respond


@pytest.mark.parametrize("text", ["", "# nothing\n", "policy:\n  # lock_below: 0\n", "---\n"])
def test_a_profile_that_says_nothing_is_the_default(text):
    assert profile_from(text) == load_profile("balanced")


def test_a_profile_changes_only_what_it_names(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: strict\nresponse: {pin_deadline: 1m}\n")
    mine = "\ufeffextends: base.yaml # café\r\npolicy:\r\n  lock_below: 1e-2\r\n"
    (tmp_path / "mine.yaml").write_bytes(mine.encode())
    profile = load_profile(tmp_path / "mine.yaml")
    assert profile.policy.lock_below == 0.01
    assert profile.response.pin_deadline == 60
    assert profile.policy.challenge_below == load_profile("strict").policy.challenge_below


def test_arguments_keep_their_spelling():
    profile = profile_from("response: {lock_command: [i3lock, -c, 000000, no, 1.50]}")
    assert profile.response.lock_command == ["i3lock", "-c", "000000", "no", "1.50"]


RULES = "policy:\n  rules:\n"
RULE = RULES + "  - apps: [a]\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("policy:\n  chalenge_below: 0.3", "line 2: policy.chalenge_below: .*mean challenge_below"),
        ("extend: strict", "line 1: extend: .*mean extends"),
        ("\nextends: strcit", "line 2: extends: .*mean strict"),
        ("extends: profile.yaml", "line 1: extends: .*leads back"),
        ("policy:\n  lock_below: 0.1\n  lock_below: 0.2", "line 3: policy.lock_below: .*line 2"),
        ("policy:\n\tlock_below: 0.1", "line 2: lock_below: a tab.*use spaces"),
        ("policy:\n  lock_below: 0,1", "line 2: policy.lock_below: write 0.1"),
        ("policy:\n  lock_below: .nan", "line 2: policy.lock_below: .*from 0 to 1"),
        ("policy:\n  lock_below: NaN", "line 2: policy.lock_below: .*from 0 to 1"),
        ("policy:\n  challenge_below: true", "line 2: policy.challenge_below"),
        ("policy:\n  challenge_below: 30", "line 2: .*a number from 0 to 1"),
        ("policy:\n  respond: yes\n  lock_below: 0.9", "line 3: .*above challenge_below"),
        ("policy: strict", "line 1: policy: expected indented"),
        ("response:\n  lock_command: i3lock -n", "line 2: .*argument list"),
        ("response:\n  lock_command: []", "line 2: response.lock_command"),
        ("response:\n  lock_command: [a, [b]]", "line 2: response.lock_command.1"),
        ("response:\n  pin_deadline: soon", "line 2: .*duration"),
        ("response:\n  pin_deadline: 1,5m", "line 2: response.pin_deadline: write 1.5m"),
        ("response:\n  pin_deadline: 1h", "line 2: .*from 2s to 5m"),
        ("groups:\n  apps: {weight: 0,5}", "line 2: groups.apps.weight: .*decimal point"),
        ("groups:\n  apps: {weight:1}", "line 2: .*space after the colon"),
        ("groups:\n  typng: {weight: 1}", "line 2: groups.typng: .*mean typing"),
        ("fuser: modified-mp", "line 1: fuser: .*mean modified_mp"),
        ("policy:\nlock_below: 0.1", "line 2: lock_below: .*indent it under policy"),
        ("policy:\n  extends: strict", "line 2: policy.extends: .*start of a line"),
        ("policy:\n  respond: maybe", "line 2: policy.respond: expected true or false"),
        ("policy:\n  exempt_apps: steam", r"line 2: policy.exempt_apps: .*write \[steam\]"),
        ("policy:\n  exempt_apps: [*steam]", "line 2: exempt_apps: .*in quotes"),
        (RULES + "  - {app: [a], lock_below: 0.1}", "line 3: policy.rules.0.app: .*mean apps"),
        (RULES + "  - {apps: [a]}", "line 3: policy.rules.0: no threshold; add"),
        (RULES + "  - challenge_below: 0.5", "line 3: policy.rules.0: no condition; add"),
        (RULES + "    apps: [a]", "line 2: policy.rules: .*start each rule with"),
        (RULE + "    lock_below: nan", "line 4: policy.rules.0.lock_below: .*from 0 to 1"),
        (RULE + "    lock_below: 0,5", "line 4: policy.rules.0.lock_below: write 0.5"),
        (RULE + "    apps: [b]", "line 4: policy.rules.0.apps: already set on line 3"),
        (RULE + "    lock_below: .6\n    challenge_below: .5", "line 4: policy.rules.0: .*above"),
        ("- a\n- b", "line 1: expected lines"),
        ("policy: [", "line 1: .*expected"),
        (BOMB, r"line \d+: more than 10,000 values"),
    ],
)
def test_a_bad_profile_is_named_with_its_line_and_cause(text, message):
    with pytest.raises(BadInput, match=f"profile.yaml, {message}"):
        profile_from(text)


def test_a_list_whose_items_are_commented_out_is_empty():
    profile = profile_from("extends: strict\npolicy:\n  rules:\n  # - {}\n  exempt_apps:\n")
    assert profile.policy.rules == profile_from("extends: strict").policy.rules
    assert profile.policy.exempt_apps == []


def test_rules_add_to_those_inherited_unless_one_is_dropped_by_name():
    own = "rules: [{name: mine, apps: [x], require_proof: true}]"
    names = ["password managers", "away from home", "wary in password managers", "mine"]
    for dropped in ([], names[:1], names[1:3]):
        rules = profile_from(
            f"extends: strict\npolicy: {{{own}, drop_rules: {dropped}}}"
        ).policy.rules
        assert [rule.name for rule in rules] == [name for name in names if name not in dropped]
    with pytest.raises(BadInput, match=r"line 2: .*did you mean password managers"):
        profile_from("policy:\n  drop_rules: [password manager]")


def test_the_schema_describes_every_setting_and_requires_none():
    schema = profile_schema()
    assert all(part["description"] for _, part in settings(schema))
    assert "required" not in str(schema) and "$ref" not in str(schema)
    assert schema["properties"]["policy"]["additionalProperties"] is False


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "policy:\n  lock_below: 0.2\n"),
        ("# mine", "# mine\npolicy:\n  lock_below: 0.2\n"),
        ("---\n", "---\npolicy:\n  lock_below: 0.2\n"),
        ("policy:\n  lock_below: '0.1'  # why\n", "policy:\n  lock_below: 0.2  # why\n"),
        ("policy:\n  lock_below:\n", "policy:\n  lock_below: 0.2\n"),
        ("policy: # é\n  # a\nfuser: max", "policy: # é\n  lock_below: 0.2\n  # a\nfuser: max"),
        (
            "\ufeffpolicy:\r\n    # on\r\n    respond: no\r\n",
            "\ufeffpolicy:\r\n    lock_below: 0.2\r\n    # on\r\n    respond: no\r\n",
        ),
        ("\ufefffuser: max\n", "\ufeffpolicy:\n  lock_below: 0.2\nfuser: max\n"),
        ("policy: {respond: no} # a", "policy: {lock_below: 0.2, respond: no} # a"),
        ('{"fuser": "max"}', '{policy: {lock_below: 0.2}, "fuser": "max"}'),
        ("{}", "{policy: {lock_below: 0.2}}"),
    ],
)
def test_setting_a_value_leaves_the_rest_of_the_file_alone(before, after):
    changed = with_values(Path("p"), before.encode(), {("policy", "lock_below"): "0.2"})
    assert changed.decode() == after


def test_a_value_that_an_alias_shares_is_not_rewritten():
    shared = b"groups: {apps: {weight: &w 0.1}}\npolicy: {lock_below: *w}"
    with pytest.raises(BadInput, match="cannot be rewritten safely"):
        with_values(Path("p"), shared, {("policy", "lock_below"): "0.2"})
