"""Rules and exemptions follow X11's windows as real programs open, name and close them."""

import pytest
from Xlib import X, Xatom

from ...rigs.focus import is_exempt
from ...support import wait_for


@pytest.fixture
def guard(guard, desktop):
    guard.set_profile(policy={"exempt_apps": ["Game", "Spiel für alle"]})
    guard.start()
    return guard


def await_exempt(desktop, guard, is_so=True):
    desktop.display.sync()
    wait_for(lambda: is_exempt(guard) == is_so, f"the exemption to be {is_so}", 15)


def test_an_exemption_ends_with_its_window_and_with_the_window_manager(desktop, guard):
    game = desktop.open_window("Game")
    for leave in (game.unmap, game.destroy):
        game.map()
        await_exempt(desktop, guard)
        leave()
        await_exempt(desktop, guard, False)
    desktop.open_window("Game")
    await_exempt(desktop, guard)
    desktop.manager.kill()
    await_exempt(desktop, guard, False)


def test_a_class_is_read_however_and_whenever_it_is_set(desktop, guard):
    window = desktop.root.create_window(0, 0, 200, 100, 0, X.CopyFromParent)
    window.map()
    utf8 = desktop.display.intern_atom("UTF8_STRING")
    for kind, value in (
        (Xatom.STRING, b"game\0Game\0"),
        (Xatom.STRING, b"game\0Game"),
        (Xatom.STRING, b"Game"),
        (Xatom.STRING, b"Game\0\0"),
        (Xatom.STRING, "x\0Spiel für alle\0".encode("latin-1")),
        (Xatom.STRING, "x\0Spiel für alle\0".encode()),
        (utf8, "x\0Spiel für alle\0".encode()),
    ):
        window.change_property(Xatom.WM_CLASS, kind, 8, value)
        await_exempt(desktop, guard)
        window.delete_property(Xatom.WM_CLASS)
        await_exempt(desktop, guard, False)
    leader = desktop.root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
    leads = desktop.display.intern_atom("WM_CLIENT_LEADER")
    window.change_property(leads, Xatom.WINDOW, 32, [leader.id])
    leader.set_wm_class("game", "Game")
    await_exempt(desktop, guard)
