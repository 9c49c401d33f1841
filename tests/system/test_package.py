"""The Debian package, and system mode's private copy, in a Debian 13 root that has not booted."""

import json
import shutil

import pytest

from .image import PROJECT
from .laptop import package, wheel
from .overlay import Overlay

EVERYTHING = "find / -xdev -iname '*substitution?guard*' ! -path '/mnt/*' -o -name '*guardctl*'"
CHECKOUT = "substitution_guard tests docs README.md pyproject.toml"
# The tests of click, pydantic, evdev and dbus-fast, whose versions there are furthest behind.
ON_DEBIANS = (
    "tests/cli/test_help.py tests/storage/test_{profiles,stored_formats}.py "
    "tests/platforms/linux/test_{evdev,evdev_decoder,bus,logind}.py"
)
# What `setup --system` does short of starting the service, from the owner's own environment.
PRIVATE_COPY = """
runuser -u owner -- /home/owner/venv/bin/pip install --no-index /mnt/*.whl
/home/owner/venv/bin/python -B -c '
from substitution_guard.platforms.linux.setup.shared import Changes, PrivateCopy, install_shared
(source := PrivateCopy()).check()
install_shared(source, Changes())'
"""
AN_OWNER = """
mkdir -p /etc/substitution-guard /var/lib/substitution-guard/owner
echo 'extends: balanced' >/etc/substitution-guard/owner.yaml
echo learnt >/var/lib/substitution-guard/owner/guard.db
systemctl enable substitution-guard@owner
systemctl --global enable substitution-guard-agent
"""
# Owns iwd's name as root, as iwd does, on the system bus with the installed policy.
IWD = """
import asyncio, subprocess, sys
from dbus_fast import BusType
from dbus_fast.aio import MessageBus

async def serve():
    await (await MessageBus(bus_type=BusType.SYSTEM).connect()).request_name("net.connman.iwd")
    sys.exit(await (await asyncio.create_subprocess_exec(*sys.argv[1:])).wait())

asyncio.run(serve())
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    return package(folder, "--version", "1.0"), wheel(PROJECT, folder)


@pytest.fixture
def debian(tmp_path, built):
    overlay = Overlay(tmp_path / "debian", "packaging")
    overlay.put(*built)
    yield overlay
    shutil.rmtree(tmp_path / "debian")


@pytest.fixture
def installed(debian):
    debian.root("dpkg --install /mnt/*.deb")
    return debian


def test_lintian_finds_no_error(debian):
    debian.owner("lintian --fail-on error /mnt/*.deb")


def test_it_runs_and_has_its_manual_completions_and_units(installed):
    assert "Someone was here" in installed.owner("guardctl demo")
    assert "Failsafe" in installed.owner("guardctl manual phone")
    manual = installed.owner("MANWIDTH=200 man guardctl")
    assert "guardctl pin reset" in manual and "--no-lock-test" in manual
    assert "guardctl stopped" not in manual

    bash = """. /usr/share/bash-completion/bash_completion; _comp_load guardctl
        COMP_WORDS=(guardctl doc) COMP_CWORD=1; _guardctl_completion guardctl; echo $COMPREPLY"""
    assert installed.owner(f"set +e; {bash}").strip() == "doctor"
    assert "doctor" in installed.owner("fish -c \"complete -C 'guardctl doc'\"")
    installed.owner(
        """echo 'autoload compinit; compinit' >.zshrc; tmux new -d zsh; tmux send 'guardctl doc' Tab
        until tmux capture-pane -p | grep 'guardctl doctor'; do ((SECONDS < 90)); sleep 1; done"""
    )

    units = "/usr/lib/systemd/*/substitution-guard*"
    installed.root("systemd-analyze verify substitution-guard@owner.service")
    installed.root(f"ls $(grep -h ^Exec {units} | grep -o '/[^ ]*'); ! grep /opt {units}")


def test_an_upgrade_and_a_removal_keep_what_was_learnt_and_a_purge_leaves_nothing(
    installed, tmp_path
):
    installed.root(AN_OWNER)
    newer = installed.put(package(tmp_path, "--version", "1.1"))
    installed.root(f"dpkg --install {newer}")
    assert "version 1.1" in installed.owner("guardctl --version")
    assert "no longer guarded" in installed.root("dpkg --remove substitution-guard")
    installed.root("grep learnt /var/lib/*guard/owner/guard.db; ! ls /usr/lib/python3/*/substit*")
    installed.root("dpkg --purge substitution-guard")
    assert installed.root(EVERYTHING) == ""
    installed.root("grep substitution /etc/passwd /etc/group", status=1)


def test_it_takes_over_from_a_private_copy_and_uninstall_spares_it(debian):
    debian.root(PRIVATE_COPY + AN_OWNER)
    assert "has replaced the copy" in debian.root("dpkg --install /mnt/*.deb")
    assert debian.root("ls -A /opt /usr/local/bin | grep guard", status=1) == ""
    links = debian.root("readlink -e /etc/systemd/*/*.wants/substitution-guard*").split()
    assert [link.rpartition("/")[0] for link in links] == [
        "/usr/lib/systemd/system",
        "/usr/lib/systemd/user",
    ]
    debian.root("grep learnt /var/lib/substitution-guard/owner/guard.db")

    # Nothing has booted, so this answers in systemd's place.
    debian.root("printf '#!/bin/sh\\necho inactive' | install /dev/stdin /usr/local/bin/systemctl")
    setup = "setup --system --owner owner --yes --no-pin --no-lock-test"
    refusal = debian.root(f"/home/owner/venv/bin/python -m substitution_guard {setup}", status=1)
    assert "sudo /usr/bin/guardctl setup --system" in refusal
    own = "/home/owner/.config/substitution-guard"
    debian.root(f"runuser -u owner -- install -D /dev/null {own}/profile.yaml")
    assert "apt purge" in debian.root("guardctl uninstall --owner owner --purge")
    debian.root(f"test ! -e {own}")
    assert debian.root("dpkg --verify substitution-guard; id -un substitution-guard").split() == [
        "substitution-guard"
    ]


def test_a_purge_spares_a_private_copy_that_came_after_the_package(installed):
    installed.root(f"dpkg --remove substitution-guard; {PRIVATE_COPY}{AN_OWNER}")
    installed.root("dpkg --purge substitution-guard")
    installed.root("grep learnt /var/lib/substitution-guard/owner/guard.db; id substitution-guard")


def test_a_private_copy_outlives_the_systems_python(debian):
    debian.root(PRIVATE_COPY)
    debian.root("rm -r /usr/bin/python3* /usr/lib/python3* /home/owner/venv")
    assert "Someone was here" in debian.owner("guardctl demo")
    debian.owner(
        """guardctl --home h run & guard=$!
        until guardctl --home h status; do kill -0 $guard; sleep 1; done"""
    )
    debian.root("ls $(grep ^Exec /etc/systemd/user/*agent.service | grep -o '/[^ ]*')")
    assert debian.root("find /opt/* ! -user root -o -perm /22") == ""


@pytest.mark.parametrize(("group", "other"), [("netdev", "network"), ("network", "netdev")])
def test_the_bus_lets_the_chosen_group_reach_iwd(installed, tmp_path, group, other):
    """With Debian's policy, and with that policy under Arch's name for the group."""
    (tmp_path / "iwd.py").write_text(IWD)
    installed.root(f"groupadd network; sed -i s/netdev/{group}/ /usr/share/dbus-1/*/iwd-dbus.conf")
    choose = "from substitution_guard.platforms.linux.setup.shared import *; print(iwd_group())"
    assert installed.root(f"python3 -c '{choose}'").strip() == group
    call = f"""unset DBUS_SYSTEM_BUS_ADDRESS; mkdir -p /run/dbus; dbus-daemon --system --nopidfile
        python3 {installed.put(tmp_path / "iwd.py")} runuser -u substitution-guard -G {{}} -- \
        busctl call net.connman.iwd / org.freedesktop.DBus.Peer Ping"""
    installed.root(call.format(group))
    assert "Access denied" in installed.root(call.format(other), status=1)


def test_doctor_finds_the_prompt_on_wayland_and_names_what_it_lacks(installed):
    doctor = """export XDG_RUNTIME_DIR=$(mktemp -d) WAYLAND_DISPLAY=wayland-1
        echo 'xwayland disable' >config
        WLR_BACKENDS=headless WLR_RENDERER=pixman sway -c config 2>/dev/null &
        until [ -S $XDG_RUNTIME_DIR/wayland-1 ]; do kill -0 $!; sleep 0.2; done
        guardctl --home . doctor --json || true"""
    assert "own prompt answers" in prompt_check(installed.owner(doctor))["detail"]
    installed.root("dpkg --remove gir1.2-gtklayershell-0.1")
    check = prompt_check(installed.owner(doctor))
    assert not check["ok"] and "gir1.2-gtklayershell-0.1" in check["fix"]
    assert "in its place pinentry-qt answers" in check["detail"]


def prompt_check(output):
    return next(check for check in json.loads(output)["checks"] if check["name"] == "prompt")


def test_what_leans_on_the_libraries_passes_on_debians(installed):
    installed.put(*(PROJECT / name for name in CHECKOUT.split()))
    installed.root(f"cd /mnt; python3 -m pytest -q --tb=short --show-capture=no {ON_DEBIANS}")
