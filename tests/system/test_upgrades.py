"""Each upgrade from the last release. Then one machine's life in system mode: the first release,
the package, a bad day, and the purge.

They are steps, and run in order.
"""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

from substitution_guard import __version__

from ..generated.typing import CODES, OWNER
from ..support import write_trace
from .desktops import RUNTIME, Sway
from .image import PROJECT
from .laptop import OWN_GUARDCTL, PASSWORD, PIN, package, patiently, wheel

FIRST, LAST = "0.1.0", "0.2.0"
COMMITS = {FIRST: "4a186e2", LAST: "2848bb3"}
AGENT, PROFILE = "substitution-guard-agent", "/etc/substitution-guard/owner.yaml"
CTRL, ALT, F1, F3 = 29, 56, 59, 61


@pytest.fixture(scope="module")
def guest(boot, host):
    releases = [released(host, version) for version in COMMITS]
    packages = [package(host.folder, "--version", version) for version in ("1.0", "1.1")]
    scripts = [Path(__file__).with_name(name) for name in ("listen.py", "bursts.py")]
    return boot(Sway, *releases, wheel(PROJECT, host.folder), *packages, *scripts)


def released(host, version):
    """Return a folder with a release's wheel, any package, and a store that it made."""
    source, home, folder = (host.folder / f"{version}{end}" for end in ("-source", "-home", ""))
    archive = subprocess.check_output(["git", "archive", COMMITS[version]], cwd=PROJECT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(source, filter="data")
    trace = write_trace(host.folder / "enrolled.jsonl", OWNER.events(6000))
    for command in (["enroll", trace], ["pin", "set"]):
        guardctl = (sys.executable, "-m", "substitution_guard", "--home", home, *command)
        subprocess.run(guardctl, cwd=source, env=host.env, input=PIN, text=True, check=True)
    wheel(source, folder)
    if version != FIRST:
        package(folder, source=source)
    shutil.copy(home / "state/guard.db", folder)
    return folder


def upgrade(laptop, version):
    laptop.root(f"dpkg --install /srv/substitution-guard_{version}_all.deb")
    laptop.await_agent()
    assert_runs(laptop, version)


def assert_runs(laptop, version):
    laptop.await_status(lambda now: now["version"] == version, f"version {version}")
    assert "a task failed" not in laptop.log()
    laptop.assert_undisturbed()


def assert_tells_the_owner_from_a_stranger(laptop):
    laptop.play(OWNER.events(60, sitting=1))
    laptop.assert_undisturbed()
    assert laptop.status()["groups"]["typing"]["u"] > 0.5
    laptop.type_as_a_stranger()
    laptop.unlock_the_guard()


@pytest.mark.parametrize("mode", ["system", "user"])
@pytest.mark.parametrize("form", ["package", "wheel"])
def test_the_last_release_is_upgraded_as_the_guide_says(laptop, form, mode):
    guardctl = "/usr/bin/guardctl" if form == "package" else OWN_GUARDCTL

    def run(command):
        if mode == "system":
            return laptop.sudo(f"{guardctl} {command}")
        return laptop.owner(f"echo {PIN} | {guardctl} {command}")

    def history():
        journal = json.loads(laptop.owner(f"{guardctl} history --json"))["journal"]
        return {entry["id"] for entry in journal}

    setup = f"setup --yes --no-lock-test {'--system' * (mode == 'system')}"
    if form == "package":
        laptop.root(f"dpkg --install /srv/{LAST}/*.deb")
    else:
        laptop.install_wheel(f"/srv/{LAST}")
    laptop.adopt_store(f"/srv/{LAST}")
    run(setup)
    laptop.owner(f"echo {PIN} | {guardctl} pause 5m && {guardctl} resume")
    assert_runs(laptop, LAST)
    before = history()

    if form == "package":
        laptop.root("dpkg --install /srv/substitution-guard_1.0_all.deb")
    else:
        laptop.install_wheel()
        run(setup)
    assert_runs(laptop, "1.0" if form == "package" else __version__)
    assert before and before <= history()
    laptop.owner(f"echo 0000 | {guardctl} pause 5m", status=1)
    laptop.owner(f"echo {PIN} | {guardctl} pause 5m && {guardctl} resume")
    if mode == "system":  # User mode sees no keys on Wayland.
        laptop.await_agent()
        assert_tells_the_owner_from_a_stranger(laptop)

    run("uninstall --purge")
    laptop.root("dpkg --purge substitution-guard")
    assert laptop.status() is None and not laptop.is_locked()


def test_the_first_release_is_set_up(laptop):
    laptop.install_wheel(f"/srv/{FIRST}")
    laptop.adopt_store(f"/srv/{FIRST}")
    laptop.follow_advice(laptop.sudo(f"{OWN_GUARDCTL} setup --system --yes --no-lock-test"))
    laptop.await_agent()
    assert "verified" not in laptop.await_state("guarding")


def test_the_package_takes_over_with_the_models_and_the_pin_intact(laptop):
    upgrade(laptop, "1.0")
    assert not laptop.succeeds("test -e /opt/substitution-guard")
    laptop.owner(f"echo {PIN} | guardctl pause 5m && guardctl resume")
    assert_tells_the_owner_from_a_stranger(laptop)


def test_a_newer_package_restarts_it_with_no_lock(laptop):
    upgrade(laptop, "1.1")
    assert "guardctl pause" in laptop.root("MANWIDTH=200 man guardctl")


def test_geoclue_answers_the_agent(laptop):
    laptop.write("/etc/geolocation", "48.2\n16.4\n200\n30\n")
    laptop.start("exec /usr/libexec/geoclue-2.0/demos/agent")
    # With no mature group, a place is learnt at once.
    laptop.write(PROFILE, "collectors: {geoclue: true}\ngroups: {typing: {enabled: false}}\n")
    laptop.sudo("guardctl restart")
    status = laptop.await_status(lambda now: now["groups"]["mobility"]["progress"], "a place")
    assert status["collectors"]["agent.geoclue"]["available"] and "48.2" not in laptop.log()
    laptop.write(PROFILE, "")
    laptop.sudo("guardctl restart")
    laptop.await_agent()


def test_masking_the_agent_and_killing_it_still_locks(laptop):
    pid = laptop.owner(f"systemctl --user show --value --property=MainPID {AGENT}")
    laptop.owner(f"systemctl --user mask {AGENT} && kill -9 {pid}")
    assert "agent was stopped" in laptop.unlock_the_guard()["last_alarm"]["reason"]
    laptop.owner(f"systemctl --user unmask {AGENT}")


def test_the_owner_recovers_from_a_text_console(laptop):
    def await_console(text):
        patiently(lambda: text in laptop.attempt("cat /dev/vcs3")[1], f"{text} on the console")

    laptop.owner("guardctl lock")
    laptop.press(CTRL, ALT, F3)
    for asked, answer in (("login:", "owner"), ("Password:", PASSWORD), ("$", "guardctl pause 1h")):
        await_console(asked)
        laptop.type(f"{answer}\n")
    await_console("PIN")
    laptop.type(f"{PIN}\n")
    laptop.await_status(lambda now: now["pause"], "the pause")
    laptop.type("exit\n")
    laptop.press(CTRL, ALT, F1)
    laptop.unlock()
    laptop.await_state("paused")


def test_palms_do_not_click_and_keys_behind_keyd_come_once(laptop):
    laptop.write("/etc/keyd/default.conf", "[ids]\n0001:0001\n[main]\na = b\n")
    laptop.root("modprobe uinput && systemctl start keyd")
    patiently(lambda: "keyd virtual keyboard" in str(laptop.status()["devices"]), "keyd")
    laptop.root("python3 /srv/listen.py >/run/heard 2>/run/said &")
    patiently(lambda: laptop.root("cat /run/said"), "the listener")
    assert laptop.root("cat /run/said") == "listening"
    laptop.type("ac")
    time.sleep(3)
    heard = [json.loads(line) for line in laptop.root("cat /run/heard").splitlines()]
    laptop.root("pkill -f 'listen.py$'; systemctl stop keyd")
    keys = [("Key", CODES[letter], "keyd virtual keyboard") for letter in "bc"]
    assert [(kind, code, device) for kind, code, down, device in heard if down] == [
        ("Button", 272, "pad"),
        *keys,
    ]


def test_the_kernel_queues_15_keystrokes_and_apart_from_them_42_moves(laptop):
    said = laptop.root("python3 /srv/bursts.py").splitlines()
    assert said == ["30 keys, 0 lost", "8 keys, 1 lost", "0 keys, 0 lost", "2 keys, 1 lost"]


def test_root_sets_up_and_removes_another_owners_guard(laptop):
    laptop.root("echo 2580 | guardctl setup --system --owner other --yes --no-lock-test")
    theirs = json.loads(laptop.root("runuser -u other -- guardctl status --json"))
    assert (theirs["state"], theirs["pin_set"]) == ("learning", True)
    assert "Another session is in front" in str(theirs["notices"])
    laptop.root("guardctl restart --owner other && guardctl uninstall --owner other --purge")
    assert laptop.root("ls /var/lib/substitution-guard") == "owner"
    laptop.owner("guardctl resume")
    laptop.await_agent()
    laptop.assert_undisturbed()


def test_a_purge_locks_nothing_and_leaves_nothing(laptop):
    laptop.root("dpkg --purge substitution-guard")
    patiently(lambda: not laptop.succeeds("pgrep -f 'guardctl|guard-deputy$' -u owner"), "the end")
    places = f"/etc /opt /usr /var/lib/substitution* /run/substitution* {RUNTIME}/systemd"
    found = laptop.attempt(f"find {places} -iname '*substitution?guard*' 2>/dev/null")
    assert found[1] == "" and not laptop.succeeds("getent passwd substitution-guard")
    assert not laptop.is_locked()
