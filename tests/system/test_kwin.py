"""The real daemon under a virtual KWin, which runs the guard's script."""

import pytest

from ..generated.typing import STRANGER
from ..rigs.focus import await_collector, is_exempt, start_and_prompt
from ..rigs.shells import KWin
from ..support import wait_for


@pytest.fixture
def kwin(processes):
    rig = KWin(processes)
    yield rig
    rig.close()


def test_the_script_follows_the_focus_through_restarts_and_goes_with_the_guard(kwin, guard):
    guard.set_profile(policy={"exempt_apps": ["game"]})
    guard.start()
    await_collector(guard, "kwin_focus", available=False)
    kwin.start()
    await_collector(guard, "kwin_focus")
    kwin.open_window("game", title="canary")
    wait_for(lambda: is_exempt(guard), "the game's focus")

    guard.daemon.kill()
    guard.daemon.wait()
    guard.start()
    wait_for(lambda: is_exempt(guard), "the focus at the start")
    kwin.open_window("editor", title="canary")
    wait_for(lambda: not is_exempt(guard), "the editor's focus")
    assert "canary" not in guard.log.read_text()

    kwin.server.kill()
    await_collector(guard, "kwin_focus", available=False)
    kwin.start()
    await_collector(guard, "kwin_focus")
    assert kwin.has_script()
    guard.stop()
    wait_for(lambda: not kwin.has_script(), "the script to be unloaded")


def test_the_lock_is_confirmed_and_an_unlock_restores_confidence(kwin, trained):
    kwin.start()
    trained.start()
    await_collector(trained, "screensaver")
    trained.feed(STRANGER.events(100))
    trained.await_state("locked")
    wait_for(lambda: kwin.bus.locked_hint, "LockedHint")
    kwin.unlock()
    trained.await_state("guarding")
    assert trained.status()["confidence"] > 0.95
    assert "no lock" not in trained.log.read_text()


def test_without_logind_it_locks_through_the_screensaver(kwin, trained):
    kwin.logind.refused.add("Lock")
    kwin.start()
    trained.start()
    await_collector(trained, "screensaver")
    trained.feed(STRANGER.events(100))
    trained.await_state("locked")
    assert kwin.logind.locks == []


def test_a_window_that_takes_the_keyboard_from_the_prompt_locks(kwin, trained):
    """KWin 5 gives a new window the focus, even from an overlay that asked to keep it."""
    kwin.start()
    start_and_prompt(trained, "kwin_focus")
    kwin.open_window("editor")
    trained.await_state("locked")
    assert trained.status()["last_alarm"]["prompt"] == "the focus left the prompt"


def test_the_script_is_told_to_focus_only_the_prompt(kwin, trained):
    """It takes Plasma 6 to keep the focus from it, as in test_desktops.py."""
    kwin.start()
    start_and_prompt(trained, "kwin_focus")
    (prompt,) = kwin.processes.find("gtk_overlay")
    guard = ("org.substitution_guard.KWinFocus", "/org/substitution_guard/Focus")
    for pid in (prompt, kwin.server.pid, 0, "undefined"):
        reply = kwin.caller.ask(*guard, "org.substitution_guard.Focus.IsPrompt", "s", str(pid))
        assert reply == [pid == prompt]
