"""The manual's examples, run by a shell against a real guard with a generated past."""

import re
import subprocess
import sys
import time

import pytest

from scripts.reference import fields
from substitution_guard.cli.commands.manual import sections
from substitution_guard.events import App, Button
from substitution_guard.storage.bundle import to_bundle
from substitution_guard.storage.history import History
from substitution_guard.storage.store import Store

from ..evaluation.test_tuning import DAY, dips
from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import PIN, held_until
from ..support import wait_for, write_trace
from .pages import PAGES, blocks

# Their `guardctl` words are parsed in test_pages.py.
NOT_RUN_HERE = {
    "they change the machine": r"sudo|pipx|make|systemctl|pkill|guardctl (setup|uninstall)",
    "they need a journal": r"journalctl",
    "tests/cli runs them on a desktop": r"guardctl (doctor --prompt|pin reset)",
    "tests/platforms/android runs them": r"sh sensors|pkg|adb|PATH=|guardctl doctor --report",
}
TASKS = {
    heading: examples
    for heading, text in sections(PAGES["docs/guide.md"])
    if text.startswith("## ") and (examples := blocks(text, "sh"))
}


def runnable(examples):
    skipped = re.compile("|".join(["#", *NOT_RUN_HERE.values()]))
    # A block that sets PATH is one whole, for Termux.
    lines = (line for one in examples if not one.startswith("PATH=") for line in one.splitlines())
    return [line for line in lines if not skipped.match(line)]


@pytest.fixture
def lived_in(trained, tmp_path):
    """It has a PIN, two weeks of history and a snapshot. It has locked, and the owner is back."""
    began = int(time.time()) - 16 * DAY
    History(trained.paths.history).write(dips(3.8, 4.6, 6, 1, apart=5 * DAY, start=began), [], 0)
    snapshot = trained.paths.store.with_suffix(f".snapshot-{began}.zip")
    snapshot.write_bytes(to_bundle(Store(trained.paths.store).read()))
    trained.set_profile(response={"lock_command": held_until(tmp_path / "unlocked")})
    trained.start()
    trained.feed(STRANGER.events(200, start=time.time() - 60))
    wait_for(lambda: trained.status()["last_alarm"]["ended"], "the lock")
    (tmp_path / "unlocked").touch()
    trained.await_state("guarding")
    trained.ask("set_pin", new=PIN)
    trained.ask("answer", id=trained.status()["last_alarm"]["id"], answer="me", pin=PIN)
    trained.processes.env |= {"GUARDCTL_HOME": str(trained.home), "EDITOR": "true"}
    return trained


@pytest.mark.parametrize("task", [task for task in TASKS if runnable(TASKS[task])])
def test_the_guides_commands_succeed(task, lived_in, tmp_path):
    processes = lived_in.processes
    sensor = write_trace(tmp_path / "sensor.jsonl", [App(time.time(), "firefox")])
    for line in runnable(TASKS[task]):
        line = line.replace("/tmp/try", f"{tmp_path}/try").replace("my-sensor", f"cat {sensor}")
        if " run " in line:  # It goes on.
            processes.start(*line.partition("#")[0].split(), stdin=subprocess.DEVNULL)
            wait_for((tmp_path / "try/state/guard.sock").exists, "the second guard")
            continue
        done = subprocess.run(
            ["sh", "-c", line.replace("guardctl drill", "guardctl drill 1s")],
            input=f"{PIN}\n",
            env=processes.env,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )
        if line == "guardctl doctor":  # There is no desktop here, and it says so.
            assert done.returncode == 1 and "Fix: " in done.stdout
        else:
            assert done.returncode == 0, (line, done.stderr)


def test_status_looks_as_the_guide_shows_it(lived_in):
    (example,) = blocks(PAGES["docs/guide.md"], "text")
    shown = lived_in.ctl("status").stdout
    assert shown.splitlines()[:3] == example.splitlines()[:3]


def test_the_json_has_the_fields_that_the_reference_gives(lived_in, tmp_path):
    lived_in.ask("pause", seconds=60, pin=PIN)
    lived_in.ask("resume")
    status = lived_in.status()
    assert status.keys() == fields.STATUS.keys()
    assert status["last_alarm"].keys() == fields.ALARM.keys()
    (history,) = lived_in.json_lines("history")
    assert history["visits"][0].keys() - {"event", "summary", "is_told"} == fields.VISIT.keys() - {
        "answer"
    }
    assert {entry["event"] for entry in history["journal"]} <= fields.JOURNAL.keys()

    trace = write_trace(tmp_path / "t.jsonl", [*OWNER.events(100, 1), Button(2e9, 272, True)])
    for command, told in fields.OUTPUTS.items():
        if command.split()[0] in ("status", "drill", "doctor", "enroll", "evaluate", "reproduce"):
            continue
        arguments = [*command.split(), *[trace] * (command in ("score", "replay"))]
        printed = lived_in.ctl(*arguments, "--json").stdout
        names = set(re.findall(r"`(\w+)`", told)) - {"way", "person", "days"}
        if command not in ("companion", "tether"):  # With no bus, they list no device.
            assert {name for name in names if f'"{name}"' not in printed} == set(), command


def test_the_references_event_is_taken(lived_in):
    (example,) = blocks(PAGES["docs/reference/traces.md"], "json")
    lived_in.ctl("feed", stdin=example)


@pytest.mark.slow
def test_the_librarys_example_runs(tmp_path):
    (example,) = blocks(PAGES["docs/library.md"], "python")
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    owner, other = map(float, printed.strip("[]\n ").split())
    assert owner > 0.5 and other < 0.1
