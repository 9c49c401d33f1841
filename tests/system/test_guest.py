"""The wheel under real systemd, logind, polkit, PAM, evdev, NetworkManager, BlueZ and sway.

One guest serves all of these, since it is slow to boot, so they are steps and run in order.
"""

import json
import re

import pytest

from . import companions
from .desktops import Sway
from .image import PROJECT
from .laptop import OWN_GUARDCTL, PIN, patiently, wheel
from .phone import Phone

SERVICE, AGENT, USER_UNIT = (f"substitution-guard{end}" for end in ("@owner", "-agent", ""))
STATE = "/var/lib/substitution-guard/owner"
USB_KEYBOARD = "QEMU QEMU USB Keyboard"
ACCESS_POINT = "interface=wlan1\nssid=CanaryNet\nhw_mode=g\nchannel=1\n"


@pytest.fixture(scope="module")
def guest(boot, host):
    guest = boot(Sway, wheel(PROJECT, host.folder))
    guest.install_wheel()
    return guest


@pytest.fixture(scope="module")
def phone(guest):
    return Phone(guest)


@pytest.fixture
def choosing(laptop):
    yield laptop
    companions.assert_nothing_names_them(laptop)
    companions.choose_none(laptop)


def await_keyboard(laptop, is_there):
    def is_so(now):
        return (USB_KEYBOARD in now["collectors"]["evdev"]["devices"]) == is_there

    laptop.await_status(is_so, "the keyboard to be noticed")


def assert_idle(laptop):
    """A busy loop would take a whole processor, and never sleep."""
    patiently(lambda: laptop.processor_share() < 0.02, "the service and the agent to rest")


def test_setup_starts_a_user_unit_and_proves_a_lock(laptop):
    laptop.owner(f"{OWN_GUARDCTL} enroll /srv/owner.jsonl")
    said = laptop.owner(f"echo {PIN} | {OWN_GUARDCTL} setup --yes")
    assert "The lock works" in said
    assert "setup --system" in said  # This is Wayland, and the owner cannot read the keyboard.
    assert laptop.owner(f"systemctl --user is-active {USER_UNIT}") == "active"
    laptop.follow_advice(said)
    laptop.unlock_the_guard()


def test_stopping_the_user_unit_while_it_guards_locks(laptop):
    laptop.owner(f"systemctl --user stop {USER_UNIT}")
    assert "the guard was stopped" in laptop.log("GUARD_EVENT=locked")
    laptop.unlock()
    laptop.owner(f"systemctl --user start {USER_UNIT}")
    laptop.await_state("guarding")


def test_a_logout_and_an_approved_restart_of_the_user_unit_do_not_lock(laptop):
    laptop.log_out_and_in()
    patiently(lambda: laptop.log("GUARD_EVENT=started"), "the guard of the new login")
    laptop.owner(f"echo {PIN} | {OWN_GUARDCTL} restart")
    assert len(laptop.log("GUARD_EVENT=started").splitlines()) == 2
    laptop.assert_undisturbed()


def test_tethers_in_user_mode(choosing):
    seconds = companions.tethers_lock_but_not_across_a_suspend(choosing)
    print(f"the alarm came {seconds:.2f} s after the pull")
    assert 0 < seconds < 1


def test_a_companion_in_user_mode(choosing, phone):
    companions.a_phone_that_leaves_locks_but_a_silent_radio_does_not(choosing, phone)


def test_setup_installs_system_mode_with_what_user_mode_learnt(laptop):
    assert "needs root" in laptop.owner(f"{OWN_GUARDCTL} setup --system", status=1)
    said = laptop.sudo(f"{OWN_GUARDCTL} setup --system --yes")
    assert "The lock works" in said
    laptop.follow_advice(said)
    laptop.unlock_the_guard()
    status = json.loads(laptop.owner("guardctl status --json"))
    assert (status["platform"]["name"], status["pin_set"]) == ("system", True)
    assert (
        laptop.root("find /home/owner -name guard.db -o -name '*guard.service' -path '*/.config/*'")
        == ""
    )
    assert (
        laptop.root("find /opt/substitution-guard ! -type l '(' ! -user root -o -perm /22 ')'")
        == ""
    )
    assert laptop.root("find /home/owner ! -user owner") == ""


def test_the_service_scores_two_or_better_for_exposure(laptop, capsys):
    verdict = laptop.root(f"systemd-analyze security {SERVICE}").splitlines()[-1]
    with capsys.disabled():
        print(f"\n{verdict}")
    assert float(re.search(r": (\d+\.\d)", verdict)[1]) <= 2.0


def test_the_owner_can_neither_stop_the_service_nor_read_its_state(laptop):
    pid = laptop.main_pid(SERVICE)
    assert laptop.succeeds(f"test -s {STATE}/guard.db")
    for command, refusal in {
        f"systemctl --no-ask-password stop {SERVICE}": "authentication required|Access denied",
        f"kill {pid}": "not permitted",
        f"cat {STATE}/guard.db": "Permission denied",
        "head -c1 /dev/input/event0": "Permission denied",
        "echo >>/etc/substitution-guard/owner.yaml": "Permission denied",
        "guardctl pause 5m </dev/null": "PIN",
        "guardctl uninstall": "needs root",
    }.items():
        assert re.search(refusal, laptop.owner(command, status=1))
    assert (laptop.main_pid(SERVICE), laptop.status()["state"]) == (pid, "guarding")


def test_a_stranger_typing_through_the_kernel_ends_in_a_locked_compositor(laptop):
    laptop.type_as_a_stranger()
    patiently(laptop.is_locked, "the lock screen")
    alarm = laptop.await_state("locked")["last_alarm"]
    assert (alarm["causes"][0]["group"], alarm["ended"]) == ("typing", "locked")
    typed = laptop.typed()
    laptop.type("secret")
    laptop.unlock_the_guard()
    assert typed and laptop.typed() == typed


def test_unplugging_and_replugging_cause_no_alarm_and_no_busy_loop(laptop):
    for _ in range(2):
        laptop.qmp("device_add", driver="usb-kbd", id="keyboard")
        await_keyboard(laptop, is_there=True)
        laptop.key(42, down=True)  # Shift, which never comes up.
        laptop.qmp("device_del", id="keyboard")
        await_keyboard(laptop, is_there=False)
        assert_idle(laptop)
    laptop.qmp("device_add", driver="usb-kbd", id="keyboard")
    await_keyboard(laptop, is_there=True)
    laptop.assert_undisturbed()


def test_suspend_and_resume_cause_no_alarm_and_no_busy_loop(laptop):
    pids = laptop.guard_pids()
    laptop.suspend(seconds=50)  # Longer than the watchdog's patience.
    laptop.await_status(lambda now: not now["notices"], "the guard to wake")
    await_keyboard(laptop, is_there=True)
    assert_idle(laptop)
    laptop.assert_undisturbed()
    assert laptop.guard_pids() == pids


def test_after_all_that_a_stranger_at_the_replugged_keyboard_is_locked_out(laptop):
    laptop.type_as_a_stranger()
    laptop.unlock_the_guard()


def test_tethers_in_system_mode(choosing):
    seconds = companions.tethers_lock_but_not_across_a_suspend(choosing)
    print(f"the alarm came {seconds:.2f} s after the pull")
    assert 0 < seconds < 1


def test_a_companion_in_system_mode(choosing, phone):
    companions.a_phone_that_leaves_locks_but_a_silent_radio_does_not(choosing, phone)


def test_networkmanager_is_seen_and_no_network_is_logged(laptop):
    assert not laptop.status()["collectors"]["wifi"]["available"]
    laptop.write("/etc/hostapd/hostapd.conf", ACCESS_POINT)
    laptop.write(
        "/etc/NetworkManager/conf.d/ap.conf", "[keyfile]\nunmanaged-devices=interface-name:wlan1\n"
    )
    laptop.root("modprobe mac80211_hwsim radios=2 && hostapd -B /etc/hostapd/hostapd.conf")
    laptop.root("systemctl start NetworkManager")
    patiently(lambda: "CanaryNet" in laptop.root("nmcli device wifi list"), "the access point")
    status = laptop.await_status(lambda now: now["collectors"]["wifi"]["available"], "Wi-Fi")
    assert status["collectors"]["wifi"]["detail"] == "access points from NetworkManager"
    address = laptop.root("cat /sys/class/net/wlan1/address")
    assert not re.search(f"CanaryNet|{address}", laptop.log() + json.dumps(status), re.IGNORECASE)


def test_doctor_finds_nothing_wrong(laptop):
    laptop.await_agent()
    checks = json.loads(laptop.owner("guardctl doctor --json"))["checks"]
    assert [check for check in checks if not check["ok"]] == []
    assert {"evdev", "logind", "wifi", "prompt", "lock"} <= {check["name"] for check in checks}


def test_a_logout_does_not_lock(laptop):
    laptop.log_out_and_in()
    patiently(lambda: laptop.log("GUARD_EVENT='the agent connected'"), "the new login's agent")
    assert "with_the_session=True" in laptop.log("GUARD_EVENT='the agent has gone'")
    laptop.assert_undisturbed()


def test_losing_the_agent_locks(laptop):
    laptop.owner(f"systemctl --user stop {AGENT}", status=None)  # Its return may cancel the job.
    patiently(laptop.is_locked, "the lock screen")
    assert "agent was stopped" in laptop.log("GUARD_EVENT=alarm")
    laptop.unlock_the_guard()


def test_an_approved_restart_does_not_lock(laptop):
    before = laptop.guard_pids()
    laptop.sudo("guardctl restart")
    laptop.await_agent()
    assert not set(before) & set(laptop.guard_pids())
    laptop.assert_undisturbed()


def test_the_system_password_replaces_a_forgotten_pin(laptop):
    assert "sudo" in laptop.owner("echo 2468 | guardctl pin reset", status=1)
    laptop.sudo("guardctl pin reset", "2468")
    laptop.owner(f"echo {PIN} | guardctl pause 5m", status=1)
    laptop.owner("echo 2468 | guardctl pause 5m")
    laptop.await_state("paused")
    laptop.owner("guardctl resume")


def test_it_guards_again_after_a_reboot_which_does_not_lock(laptop):
    laptop.reboot()
    laptop.await_desktop()
    laptop.await_agent()
    assert laptop.log("GUARD_EVENT=stopped")
    laptop.assert_undisturbed()


def test_uninstall_undoes_it_all(laptop):
    laptop.sudo("guardctl uninstall --purge")
    places = "/etc /opt /usr/local /var/lib /run/substitution-guard* /home/owner/.config"
    left = laptop.attempt(f"find {places} -name '*substitution*' -o -name guardctl 2>/dev/null")
    assert left[1] == ""
    for trace in ("getent passwd substitution-guard", "getent group substitution-guard"):
        assert not laptop.succeeds(trace)
    assert not laptop.succeeds("pgrep -x guardctl")
    assert not laptop.is_locked()
