"""The whole story on each desktop, from the package, in system mode, with generated typists.

A guest is slow to boot, so a desktop's tests are steps, and run in order.
"""

import json
import os
import time

import pytest

from ..generated.typing import ANOTHER, OWNER, STRANGER
from .desktops import CONFIG, DESKTOPS
from .laptop import ESCAPE, PIN, enrolled_store, package, patiently

CHOSEN = os.environ.get("DESKTOP", "").split() or list(DESKTOPS)
PROFILE = """response: {pin_deadline: 5m}
policy:
  rules: [{apps: [vault], challenge_below: 0.5}]
"""
# The one change to the product: under emulation a prompt takes longer to draw than it is given.
MORE_TIME = (
    "sed -Ei '/^(STARTS|KEYS)_WITHIN =/s/=.*/= 120.0/' /usr/lib/python3/dist-packages/"
    "substitution_guard/platforms/linux/prompting/*overlay.py"
)
HAS_KEYS = "the prompt has the keyboard"
QUICKSHELL = """import QtQuick
import Quickshell
import Quickshell.Wayland
ShellRoot {
    WlSessionLock {
        id: lock
        locked: true
        WlSessionLockSurface {
            TextInput {
                focus: true
                onAccepted: if (text == "sesame") lock.locked = false; else clear()
            }
        }
    }
}
"""


@pytest.fixture(scope="module")
def files(host):
    return package(host.folder), enrolled_store(host)


@pytest.fixture(scope="module", params=CHOSEN)
def guest(request, boot, files):
    return boot(DESKTOPS[request.param], *files)


def only_on(laptop, layer):
    if laptop.desktop.layer != layer:
        pytest.skip(f"this is for {layer}")


def provoke(laptop, typist):
    before = laptop.log().count(HAS_KEYS)

    def has_keys():
        assert laptop.status()["state"] == "challenging"
        return laptop.log().count(HAS_KEYS) > before

    laptop.type_as_a_stranger(typist)
    patiently(has_keys, "the prompt")
    time.sleep(3)  # The sentence is over.


def test_setup_proves_a_lock_and_the_next_login_is_guarded(laptop):
    laptop.root(f"dpkg --install /srv/*.deb && {MORE_TIME}")
    laptop.write(f"{CONFIG}/substitution-guard/profile.yaml", PROFILE, "owner")
    laptop.adopt_store()
    said = laptop.sudo("guardctl setup --system --yes")
    assert "The lock works" in said and not laptop.succeeds("test -e /opt/substitution-guard")
    laptop.unlock_the_guard()
    laptop.follow_advice(said)
    laptop.begin_log()
    laptop.log_out_and_in()
    laptop.await_log("the agent connected")
    laptop.assert_undisturbed()


def test_doctor_finds_nothing_wrong(laptop):
    checks = json.loads(laptop.owner("guardctl doctor --json"))["checks"]
    assert [one for one in checks if not one["ok"] and one["name"] != "wifi"] == []


def test_the_owner_types_undisturbed(laptop):
    before = laptop.typed()
    laptop.play(OWNER.events(100, sitting=1))
    laptop.assert_undisturbed()
    assert laptop.status()["verified"] and laptop.typed() != before
    laptop.screenshot("guarding")


def test_a_rule_follows_the_focus(laptop):
    def applies(is_so):
        laptop.await_status(
            lambda now: (now["thresholds"]["challenge_below"] == 0.5) == is_so, "it"
        )

    applies(False)
    laptop.desktop.open_window("vault")
    applies(True)
    laptop.root("pkill -f app-id=vault$")
    applies(False)
    assert "canary" not in laptop.log()


def test_the_prompt_survives_a_nudge_of_the_mouse_and_is_passed(laptop):
    laptop.desktop.endanger_the_focus()
    provoke(laptop, STRANGER)
    typed = laptop.typed()
    for _ in range(30):
        laptop.nudge(4, 3)
        time.sleep(0.05)
    time.sleep(3)
    laptop.screenshot("prompt")
    laptop.type(f"{PIN}\n")
    assert laptop.await_state("guarding")["last_alarm"]["ended"] == "passed"
    assert laptop.typed() == typed


def test_a_failed_prompt_ends_at_the_lock_screen_and_the_password_restores_trust(laptop):
    # The PIN has accepted a few words' worth of typing, which many hands fit. A lock ends that.
    laptop.owner("guardctl lock")
    laptop.unlock_the_guard()
    provoke(laptop, ANOTHER)
    laptop.type("0000\n")
    time.sleep(5)
    laptop.screenshot("wrong-pin")
    laptop.press(ESCAPE)
    patiently(laptop.is_locked, "the lock screen")
    alarm = laptop.await_state("locked")["last_alarm"]
    assert (alarm["prompt"], alarm["wrong_pins"], alarm["ended"]) == ("cancelled", 1, "locked")
    typed = laptop.typed()
    laptop.type("secret")
    laptop.screenshot("locked")
    status = laptop.unlock_the_guard()
    assert status["confidence"] > 0.95 and status["verified"] and laptop.typed() == typed


def test_quickshells_lock_is_seen(laptop):
    only_on(laptop, "hyprland")
    laptop.write("/home/owner/lock.qml", QUICKSHELL, "owner")
    laptop.start("QT_QUICK_BACKEND=software exec quickshell --path ~/lock.qml")
    assert laptop.unlock_the_guard()["verified"]
    laptop.root("pkill quickshell")


def test_dismissing_hyprlock_in_its_grace_proves_nothing(laptop):
    only_on(laptop, "hyprland")
    laptop.start("exec hyprlock --grace 600")
    assert_dismissed(laptop)


def test_plasmas_lock_that_never_asks_proves_nothing(laptop):
    only_on(laptop, "plasma")
    laptop.owner(
        "kwriteconfig6 --file kscreenlockerrc --group Daemon --key RequirePassword false &&"
        " busctl --user call org.kde.screensaver /ScreenSaver org.kde.screensaver configure"
    )
    assert "Never require password" in laptop.owner("guardctl doctor --json", status=1)
    laptop.start("loginctl lock-session")
    assert_dismissed(laptop)


def assert_dismissed(laptop):
    patiently(laptop.is_locked, "the lock screen")
    laptop.await_state("locked")
    patiently(lambda: laptop.press(ESCAPE) or not laptop.is_locked(), "it to be dismissed")
    assert not laptop.await_state("guarding")["verified"]
