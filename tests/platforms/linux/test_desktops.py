"""Telling desktops apart, and stand-ins for desktops that cannot run here."""

import asyncio
import json
import socket
import tempfile
from pathlib import Path
from unittest.mock import Mock

import pytest

from substitution_guard.errors import Unavailable
from substitution_guard.platforms.linux import session
from substitution_guard.platforms.linux.desktop import Desktop
from substitution_guard.platforms.linux.desktops.catalogue import current_desktop
from substitution_guard.platforms.linux.desktops.hyprland import HYPRLAND, HyprlandFocus
from substitution_guard.platforms.wiring import Wiring
from substitution_guard.profile.files import load_profile

from ...rigs.collecting import context
from ...rigs.desktop import adopt_environment


@pytest.fixture
def runtime(processes, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        processes.env["XDG_RUNTIME_DIR"] = folder
        adopt_environment(processes, monkeypatch)
        monkeypatch.setenv("WAYLAND_DISPLAY", "")  # So that whatever is adopted is undone.
        yield Path(folder)


@pytest.mark.parametrize(
    ("variables", "display", "shell"),
    [
        ("DISPLAY=:0 XDG_CURRENT_DESKTOP=XFCE", "x11", None),
        ("DISPLAY=:0 WAYLAND_DISPLAY=w XDG_CURRENT_DESKTOP=ubuntu:GNOME", "wayland", "GNOME"),
        ("DISPLAY=:0 WAYLAND_DISPLAY=stale XDG_SESSION_TYPE=x11", "x11", None),
        ("DISPLAY=:0 XDG_SESSION_TYPE=wayland XDG_CURRENT_DESKTOP=KDE", "wayland", "KDE"),
        ("DISPLAY=:0 XDG_CURRENT_DESKTOP=Budgie:GNOME", "x11", None),
        ("SWAYSOCK=/gone XDG_CURRENT_DESKTOP=Hyprland", "wayland", "Hyprland"),
    ],
)
def test_the_desktop_is_told_from_its_variables(runtime, monkeypatch, variables, display, shell):
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(runtime / "sway-ipc.1.2.sock"))
    with socket.create_server(str(runtime / "wayland-1"), family=socket.AF_UNIX):
        session.adopt_wayland_display()
    assert (session.is_wayland(), session.is_x11()) == (display == "wayland", display == "x11")
    assert current_desktop().name == shell


@pytest.mark.parametrize(
    ("desktop", "chosen"),
    [
        ("", "evdev focus logind fingers wifi"),
        ("X11", "x11 x11_focus x11_cover logind fingers wifi"),
        ("GNOME", "evdev gnome_focus logind screensaver fingers wifi"),
        ("Hyprland", "evdev hyprland_focus lock_notify lockers logind fingers wifi"),
        ("COSMIC", "evdev focus cosmic_lock lockers logind fingers wifi"),
        ("river", "evdev focus lockers logind fingers wifi"),
    ],
)
def test_a_desktop_gets_its_collectors(runtime, monkeypatch, desktop, chosen):
    if desktop:
        monkeypatch.setenv("DISPLAY", ":0")  # Nothing connects to it.
    if desktop.isalpha():
        monkeypatch.setenv("WAYLAND_DISPLAY", "none")
        monkeypatch.setenv("XDG_CURRENT_DESKTOP", desktop)
    collectors = Desktop(Wiring(Mock(), Mock()), load_profile()).make_collectors()
    assert " ".join(one.name for one in collectors) == chosen


def test_hyprlands_events_give_classes_and_no_titles(runtime):
    folder = runtime / "hypr" / "signature"
    folder.mkdir(parents=True)
    heard, asked = [], []
    events = (
        b"workspace>>2\nactivewindow>>firefox,a secret, with commas >> \xff\nactivewindowv2>>5a\n"
        b"activewindow>>firefox,another secret\nactivewindow>>,\nactivewindow>>,no class\n"
        b"windowtitlev2>>5a,secret\nactivewindow>>kitty,\n"
    )

    async def send_events(reader, writer):
        writer.write(events)
        writer.close()

    async def answer(reader, writer):
        asked.append(await reader.read(100))
        writer.write(json.dumps({"class": "foot", "title": "secret"}).encode())
        writer.close()

    async def scene():
        async with (
            await asyncio.start_unix_server(send_events, folder / ".socket2.sock"),
            await asyncio.start_unix_server(answer, folder / ".socket.sock"),
        ):
            assert current_desktop().name == "Hyprland"
            with pytest.raises(Unavailable, match="Hyprland does not answer"):
                await HyprlandFocus(context(heard.append)).attempt()

    asyncio.run(scene())
    assert asked == [b"j/activewindow"]
    assert [event.id for event in heard] == ["foot", "firefox", "", "unknown", "kitty", "unknown"]


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (["hyprland.conf"], "exec-once = run"),
        (
            ["hyprland.conf", "hyprland.lua"],
            'hl.on("hyprland.start", function() hl.exec_cmd("run") end)',
        ),
    ],
)
def test_hyprlands_start_up_line_suits_its_configuration(tmp_path, monkeypatch, files, line):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "hypr").mkdir()
    for name in files:
        (tmp_path / "hypr" / name).touch()
    assert HYPRLAND.autostart("run") == line
