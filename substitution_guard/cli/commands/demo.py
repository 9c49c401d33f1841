"""`guardctl demo`."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import click

from ...daemon.claims import what_happened
from ...durations import spoken
from ...engine.causes import SOMEONE_WAS_HERE
from ...evaluation.demo import OWNER, RETURN, VISIT, WORK, Scene, Step, Story
from ...platforms.prompt import why_asked
from ...profile.files import load_profile
from ...profile.models import Profile
from ..options import complete_profile
from ..views.layout import gauge, is_live_terminal, styled, wrapped
from ..views.output import echo_json, json_option
from ..views.wording import acted, counted
from .history import reason_lines

# Seconds between lines on a terminal, so that the story can be watched.
PACE = 0.2
MOST_ROWS = 6
TOLD = {
    WORK: "The owner works.",
    RETURN: f"The owner leaves for {spoken(RETURN.pause)}, comes back, and types.",
    VISIT: f"The owner leaves for {spoken(VISIT.pause)} again. A visitor points, and then types.",
}


@click.command(epilog="Example: guardctl demo --profile strict")
@click.option(
    "--profile",
    "profile_name",
    default="balanced",
    show_default=True,
    metavar="NAME_OR_FILE",
    shell_complete=complete_profile,
    help="The profile to judge by.",
)
@json_option
def demo(profile_name: str, as_json: bool) -> None:
    """Watch it stop a generated visitor, and tell the owner.

    It needs no desktop and no data, and reads, stores and locks nothing.
    """
    profile = load_profile(profile_name)
    # Whole minutes, so that the mouse's polls fall alike at every run.
    story = Story(profile, start=time.time() // 60 * 60 - 300)
    if as_json:
        steps = [asdict(step) for step in story.steps]
        echo_json({"generated": True, "steps": steps, "notice": _notice(story)})
        return
    for line in _lines(story, profile, profile_name):
        click.echo(line)
        time.sleep(PACE * is_live_terminal())


def _lines(story: Story, profile: Profile, name: str) -> Iterator[str]:
    below = profile.policy.challenge_below
    would = "asks" if profile.policy.respond else "never asks, but this shows it as if it asked"
    yield from wrapped(
        "Both people here are generated, and the engine is the real one. It has learnt how the "
        f"owner types and points. The {name} profile {would} for the PIN when its confidence is "
        f"below {below:g}, marked |."
    )
    yield from _scene(WORK, story.steps, below)
    yield from _scene(RETURN, story.steps, below)
    asked = sum(bool(step.alarm) for step in story.steps if step.who == OWNER)
    yield f"  The owner was asked {counted(asked, 'time')}."
    yield from _scene(VISIT, story.steps, below)
    last = story.steps[-1]
    if last.alarm and story.cause and (notice := _notice(story)):
        done = f"{counted(last.clicks, 'click')} and {counted(last.keys, 'key')}"
        yield f"  The visitor was stopped after {done}."
        if last.alarm["action"] == "challenge":
            deadline = f"The screen locks in {spoken(profile.response.pin_deadline)}."
            yield from _heading("The prompt hides the screen. With no PIN given, it locks.")
            yield from _window("Is it you?", f"{why_asked(story.cause)}\nPIN: ____\n{deadline}")
        yield from _heading("The owner unlocks it, and finds a notification.")
        yield from _window(SOMEONE_WAS_HERE, notice)
        yield from _heading("guardctl explain then says why.")
        yield from reason_lines(last.alarm)
    else:
        yield "  The visitor was not stopped."
    yield ""
    yield "Generated people are easier to tell apart than real ones."
    yield "For the measured figures: guardctl manual results"
    yield "To guard this machine:    guardctl setup"


def _notice(story: Story) -> str | None:
    if story.cause is None or (alarm := story.steps[-1].alarm) is None:
        return None
    return what_happened(alarm, [{"t": one.began, **one.counts()} for one in story.visits])


def _scene(scene: Scene, steps: Sequence[Step], below: float) -> Iterator[str]:
    yield from _heading(TOLD[scene])
    yield "  Clicks  Keys  Confidence"
    own = [step for step in steps if step.scene == scene.name]
    every = -(-len(own) // MOST_ROWS)
    for index, step in enumerate(own):
        if index % every == 0 or step.alarm or step is own[-1]:
            row = f"  {step.clicks:>6}  {step.keys:>4}  {step.confidence:.2f} "
            row += gauge(step.confidence, below, 40)
            if step.alarm:
                yield styled(f"{row} {acted(step.alarm)}", "red")
            else:
                yield f"{row} verified" if step.verified else row


def _heading(text: str) -> tuple[str, str]:
    return "", styled(text, bold=True)


def _window(title: str, body: str) -> Iterator[str]:
    yield f"  | {styled(title, bold=True)}"
    for line in body.splitlines():
        yield from (f"  | {part.lstrip()}" for part in wrapped(line, "    "))
