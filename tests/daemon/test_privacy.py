"""Canaries go in through the real collectors, and must come out nowhere."""

import itertools
import json
import random
import re
import stat
import subprocess
import zipfile
import zlib
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from Xlib import X

from substitution_guard.events import Cell, Key, Location, Wifi
from substitution_guard.groups.context import hashed
from substitution_guard.groups.typing.prior import TypingPrior
from substitution_guard.shipped import shipped
from substitution_guard.storage.packing import unpack
from substitution_guard.storage.store import Store

from ..generated.person import contents_of
from ..generated.typing import CODES, OWNER, STRANGER, WORDS
from ..rigs.disk import run_sql
from ..rigs.guard import PIN, held_until
from ..rigs.terminal import Terminal
from ..support import enrolled, wait_for

PASSWORD = "qzxjvkw9"
TITLE, ARGUMENT, NETWORK, CELL = "CanaryTitle", "CanaryArgument", "CanaryNetwork", "CanaryCell"
LAT, LON = 47.3769173, 8.5417391
TEXTS = (PASSWORD, TITLE, ARGUMENT, NETWORK, CELL, "47.3769", "8.54173")
RARE_PAIRS = list(itertools.pairwise(CODES[letter] for letter in PASSWORD))
# Refuses and records any other socket than a local one, in every Python that the test starts.
WATCHER = """
import socket, sys
def watch(event, details):
    is_lookup = event.startswith("socket.get") and event != "socket.gethostname"
    if is_lookup or event == "socket.__new__" and details[1] != socket.AF_UNIX:
        open({report!r}, "a").write(event)
        raise OSError("no network")
sys.addaudithook(watch)
"""


def among_prose(password, times=500):
    """Typed alone again and again, it would be taken for a game and not learnt at all."""
    chance = random.Random(0)
    prose = (" ".join(chance.choices(WORDS, k=5))[:10] for _ in range(times))
    return "".join(f"{words} {password}\n" for words in prose)


def needles():
    """Yield every form in which a canary might be written down."""
    for text, encoding in itertools.product(TEXTS, ("utf-8", "utf-16-le", "utf-32-le")):
        yield text.lower().encode(encoding)
    for offset in (0, 8):  # The kernel's codes, and X11's.
        codes = [CODES[letter] + offset for letter in PASSWORD]
        yield from (np.array(codes, kind).tobytes().lower() for kind in ("u1", "u2", "u4", "u8"))
        yield from (comma.join(map(str, codes)).encode() for comma in (",", ", ", " "))
    yield np.array([LAT], "f8").tobytes().lower()
    yield np.array([LON], "f8").tobytes().lower()


def leaks(content):
    return [needle for needle in needles() if needle in content.lower()]


def arrays_with_leaks(models):
    """Name the arrays that hold a rare pair as a row, or the position to a hundred metres."""
    found = []
    for packed in models.values():
        for name, array in unpack(packed).items():
            if array.dtype.kind in "iu" and array.shape[1:] == (2,):
                found += [name for row in array.tolist() if tuple(row) in RARE_PAIRS]
            elif array.dtype.kind == "f" and np.isclose(array, LAT, 0, 1e-3).any():
                found += [name] * bool(np.isclose(array, LON, 0, 1e-3).any())
    return found


@pytest.fixture
def network_calls(processes, tmp_path):
    (report := tmp_path / "network-calls").touch()
    processes.begin_every_python_with(WATCHER.format(report=str(report)))
    return report


def open_sockets(pid):
    """Return the process's sockets, and every local socket."""
    process = Path(f"/proc/{pid}")
    listing = subprocess.run(["ls", "-l", process / "fd"], capture_output=True, text=True).stdout
    local = {line.split()[6] for line in (process / "net/unix").read_text().splitlines()}
    return set(re.findall(r"socket:\[(\d+)\]", listing)), local


def stored_names(guard):
    guard.ask("read_history")  # It saves first.
    arrays = unpack(models["apps"]) if "apps" in (models := stored(guard)) else {}
    return {n for array in arrays.values() if array.dtype.kind == "i" for n in array.flat}


def stored(guard):
    return Store(guard.paths.store).read().models


def use_the_machine(guard, desktop):
    desktop.open_window("Editor", title=TITLE)
    wait_for(lambda: hashed("Editor") in stored_names(guard), "the window's class")

    rc = guard.processes.folder / "bashrc"
    rc.write_text(f"GUARDCTL_HOME={guard.home}; export GUARDCTL_HOME; PS1='ready '\n")
    rc.write_text(f"{rc.read_text()}source {shipped('sensors')}/shell/guard.bash\n")
    terminal = Terminal(guard.processes, "bash", "--rcfile", rc)
    terminal.await_text("ready")
    terminal.type(f"TOKEN={ARGUMENT} printf {ARGUMENT}\n")
    wait_for(lambda: hashed("printf") in stored_names(guard), "the command's name")

    for t in range(1_700_000_000, 1_700_006_000, 600):
        guard.feed([Wifi(t, (NETWORK,)), Cell(t, (CELL,)), Location(t, LAT, LON, 10)])

    # At the display: once at the speed of hands, and 500 times at the speed of the server.
    desktop.play(OWNER.events(20, text=among_prose(PASSWORD, 1)))
    wait_for(lambda: guard.status()["groups"]["typing"]["progress"], "the keys")
    for letter, kind in itertools.product(f"{PASSWORD}\n" * 500, (X.KeyPress, X.KeyRelease)):
        desktop.send(kind, CODES[letter] + 8)
    # From a sensor, 500 times at the speed of hands, and then by a stranger until it locks.
    guard.feed(OWNER.events(10_000, text=among_prose(PASSWORD)))
    assert guard.state() == "guarding"


def test_no_canary_reaches_a_file_a_log_a_reply_or_the_report(
    desktop, guard, network_calls, tmp_path
):
    response = {"lock_command": held_until(tmp_path / "unlocked")}
    guard.set_profile(policy={"challenge_injection": False}, response=response)
    guard.start()
    use_the_machine(guard, desktop)
    guard.feed(STRANGER.events(600, text=among_prose(PASSWORD)))
    assert guard.status()["last_alarm"]["reason"] == "typing"
    guard.set_pin()

    said = {}
    bad_line = f'{{"t":1,"kind":"wifi","ids":"{NETWORK}"}}\n'
    said["a refusal"] = guard.ctl("feed", stdin=bad_line, status=2).stderr.encode()
    for command in ("status", "read_profile", "read_history", "read_models"):
        said[f"the reply to {command}"] = json.dumps(guard.ask(command)).encode()
    said["the history"] = b64decode(guard.ask("read_history")["snapshot"])
    guard.ctl("report", tmp_path / "report.html")
    said["the report"] = (tmp_path / "report.html").read_bytes()
    said["the explanation"] = guard.ctl("explain").stdout.encode()
    guard.ctl("export", "--places", tmp_path / "export.zip", stdin=PIN)
    with zipfile.ZipFile(tmp_path / "export.zip") as archive:
        said |= {f"exported {name}": archive.read(name) for name in archive.namelist()}

    own, local = open_sockets(guard.daemon.pid)
    assert set() < own <= local
    limits = Path(f"/proc/{guard.daemon.pid}/limits").read_text()
    assert "core file size 0 0" in " ".join(limits.split())
    made = [guard.paths.state, *guard.paths.state.iterdir(), *tmp_path.glob("*port.*")]
    for path in made:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path
    guard.stop()
    assert network_calls.read_text() == ""

    said |= {path.name: path.read_bytes() for path in (guard.log, *guard.paths.state.iterdir())}
    for name, deflated in run_sql(guard.paths.store, "SELECT * FROM models"):
        said[f"stored {name}"] = zlib.decompress(deflated)
    assert {"stored typing", "stored apps", "stored mobility", "history.db"} < said.keys()
    assert {where: found for where, content in said.items() if (found := leaks(content))} == {}
    assert arrays_with_leaks(stored(guard)) == []
    # Two letters turn up by chance, but not as a word.
    texts = b" ".join(
        said[where] for where in said if where.startswith(("the r", "the e", "guard.log"))
    )
    pairs = "|".join(PASSWORD[n : n + 2] for n in range(len(RARE_PAIRS)))
    assert re.findall(rf"(?<![\w+/])(?:{pairs})(?![\w+/=])".encode(), texts) == []


def test_a_display_that_is_gone_is_not_looked_for_on_the_network(desktop, guard, network_calls):
    desktop.server.terminate()
    desktop.server.wait()
    guard.start()
    assert network_calls.read_text() == ""


def test_the_search_finds_what_it_looks_for():
    assert leaks(np.array(["x", NETWORK]).tobytes())
    assert leaks(json.dumps({"keys": [CODES[letter] for letter in f"a{PASSWORD}"]}).encode())


def test_the_store_is_the_same_whichever_rare_pairs_were_typed():
    def model_of(password):
        # Every key takes the same time, so that nothing but their order differs.
        keys = [
            Key(1e9 + 0.16 * n + 0.08 * (not down), CODES[letter], down)
            for n, letter in enumerate(among_prose(password))
            for down in (True, False)
        ]
        arrays = unpack(contents_of(enrolled(keys)).models["typing"])
        return {name: array.tobytes() for name, array in arrays.items()}

    shuffled = PASSWORD[0] + PASSWORD[-2:0:-1] + PASSWORD[-1]
    common = set(TypingPrior.shipped().vocabulary.pairs)
    for password in (PASSWORD, shuffled):
        assert common.isdisjoint(itertools.pairwise(CODES[letter] for letter in password))
    model = model_of(PASSWORD)
    assert model == model_of(shuffled)
    assert model != model_of(PASSWORD.replace("x", "b")), "the password was never learnt"


def test_no_keys_hold_is_counted_under_the_key_after_it_in_a_rare_pair():
    def counts_of(password):
        # Each key is held for a time of its own, which would tell which one came before.
        keys = [
            Key(1e9 + 0.2 * n + (0.05 + CODES[letter] / 500) * (not down), CODES[letter], down)
            for n, letter in enumerate(among_prose(password, times=50))
            for down in (True, False)
        ]
        return unpack(contents_of(enrolled(keys)).models["typing"])["0.counts"]

    shuffled = PASSWORD[0] + PASSWORD[-2:0:-1] + PASSWORD[-1]
    assert np.array_equal(counts_of(PASSWORD), counts_of(shuffled))
