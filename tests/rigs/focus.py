"""Seeing from outside which application the guard believes to have the focus."""

from ..generated.typing import STRANGER
from ..support import wait_for


def is_exempt(guard):
    return any("exempt" in notice for notice in guard.status()["notices"])


def await_collector(guard, name, available=True):
    wait_for(lambda: guard.status()["collectors"][name]["available"] == available, name)


def start_and_prompt(guard, collector):
    """Once the collector follows the focus, a stranger brings up a prompt that waits."""
    guard.set_profile(response={"pin_deadline": 300})
    guard.set_pin()
    guard.start()
    await_collector(guard, collector)
    guard.feed(STRANGER.events(100))
    wait_for(lambda: guard.prompts, "the PIN prompt")
