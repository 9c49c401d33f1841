"""What a prompt says of why it opened."""

from urllib.parse import quote

import pytest

from substitution_guard.engine.causes import Cause, Kind
from substitution_guard.engine.rules import NEEDS_PROOF
from substitution_guard.groups.catalogue import GROUPS
from substitution_guard.platforms.prompt import why_asked


def test_each_group_has_words_of_its_own():
    said = {why_asked(Cause(Kind.SCORES, group)) for group in [*GROUPS, "unknown"]}
    assert len(said) == len(GROUPS) + 1


@pytest.mark.parametrize(
    "kind", [kind for kind in Kind if kind not in (Kind.SCORES, Kind.QUESTION)]
)
def test_any_other_cause_gives_its_reason(kind):
    assert why_asked(Cause(kind, "a program asked for proof")).endswith(" asked for proof.")


def test_a_rule_names_the_application_as_plain_text():
    assert '"?b?KeePassXC"' in why_asked(NEEDS_PROOF, "<b>KeePassXC")
    assert "KeePassXC" not in why_asked(Cause(Kind.SCORES, "typing"), "KeePassXC")


def test_a_devices_name_stays_one_short_line_of_text():
    said = why_asked(Cause(Kind.NEW_DEVICE, "a new keyboard", '<b>Clé</b>&lt;"\n\x1b\u202e\ud800@'))
    assert said.endswith('a new keyboard: "?b?Clé?/b??lt;??????". Answering approves it.')
    assert len(quote(why_asked(Cause(Kind.TRIPWIRE, "鍵" * 999, "鍵" * 999)))) < 750
