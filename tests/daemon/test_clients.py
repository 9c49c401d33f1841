"""Clients of the real daemon that stall, flood, vanish or send rubbish."""

import json
import threading
import time
from contextlib import ExitStack

import pytest

from substitution_guard.control.client import as_line, connect
from substitution_guard.daemon import requests, server
from substitution_guard.daemon.sensor import STAYS_FOR
from substitution_guard.errors import BadInput, GuardError
from substitution_guard.events import App
from substitution_guard.storage.traces.reader import LONGEST_LINE

from ..generated.typing import STRANGER
from ..rigs.focus import is_exempt
from ..support import as_lines, wait_for

FEED = as_line({"command": "feed"})
RUBBISH = {
    b"\xff\x00\n": "expected a line such as",
    b"[]\n": "expected a line such as",
    b'{"command": []}\n': "expected a line such as",
    b"[" * 500_000 + b"\n": "expected a line such as",
    b'{"command": "x"}\n': "unknown command",
    b" " * (LONGEST_LINE + 1) + b"\n": "longer than 1,048,576 bytes",
    FEED + b"{oops\n": "feed, line 1: not one JSON object",
    FEED + b'{"t":NaN,"kind":"tap"}\n': 'feed, line 1: "t" must be',
    FEED + b"x" * (LONGEST_LINE + 1): "longer than 1,048,576 bytes",
    as_line({"command": "write_models", "size": 1 << 40}): "at most 64 MB",
    as_line({"command": "write_models", "size": 4}) + b"junk": "not a model",
}
ODD_VALUES = [None, True, -(10**400), float("nan"), "\ud800", [], {"policy": 3}]
FIELDS = {
    "pause": "seconds",
    "drill": "seconds",
    "write_models": "size",
    "use_profile": "settings",
    "reset_pin": "new",
}


@pytest.fixture
def client(forked):
    """Connect, and send these bytes."""
    with ExitStack() as connections:

        def send(sent=b""):
            connection = connections.enter_context(connect(forked.paths))
            connection.sendall(sent)
            return connection

        yield send


def still_catches_a_stranger(guard):
    guard.feed(STRANGER.events(300))
    return guard.status()["last_alarm"]["reason"] == "typing"


def test_rubbish_gets_an_error_that_names_the_cause(forked, client):
    forked.start()
    for sent, cause in RUBBISH.items():
        reply = json.loads(client(sent).recv(1000))
        assert (cause in reply["error"], reply["kind"]) == (True, "bad_input"), reply
    for command, field in FIELDS.items():
        for value in ODD_VALUES:
            with pytest.raises(BadInput):
                forked.ask(command, source="x", **{field: value})
    assert still_catches_a_stranger(forked)


def test_stalled_clients_block_neither_guarding_nor_stopping(forked, client):
    forked.start()
    stalled = [client(b'{"command"') for _ in range(server.MOST_SILENT + 20)]
    client(FEED + b'{"t":1,')
    client(as_line({"command": "read_models"}))  # It never reads its large reply.
    client(as_line({"command": "history"})).close()
    assert still_catches_a_stranger(forked)
    assert stalled[0].recv(1) == b""
    forked.stop()


def test_requests_that_stall_are_cut_off_and_crowd_out_only_their_own_kind(
    forked, client, monkeypatch
):
    monkeypatch.setattr(server, "REQUEST_WITHIN", 2)
    monkeypatch.setattr(requests, "BODY_WITHIN", 2)
    forked.start()
    stalled = [client(), client(as_line({"command": "write_models", "size": 9}))]
    sensors = [client(FEED) for _ in range(server.MOST_AT_ONCE["feed"])]
    assert [connection.recv(1) for connection in stalled] == [b"", b""]
    with pytest.raises(GuardError, match="128 `feed` requests are open already"):
        forked.feed([])
    assert forked.state() == "guarding"
    sensors[0].close()
    forked.status()
    assert still_catches_a_stranger(forked)


def test_a_flood_starves_nobody(forked):
    stop, sent = threading.Event(), []

    def flood():
        while not stop.is_set():
            sent.append(1)
            yield b'{"t":1700000000,"kind":"scroll","dy":1}\n' * 1000

    forked.start()
    flooder = threading.Thread(target=forked.ask, args=("feed", flood()))
    flooder.start()
    try:
        wait_for(lambda: len(sent) > 20, "the flood")
        assert still_catches_a_stranger(forked)
        assert flooder.is_alive()
    finally:
        stop.set()
        flooder.join()


def test_an_exemption_ends_with_the_sensor_that_follows_the_focus(guard):
    guard.set_profile(policy={"exempt_apps": ["game"]})
    guard.start()
    with connect(guard.paths) as sensor:
        sensor.sendall(FEED + as_lines([App(time.time(), "game")]).encode())
        wait_for(lambda: is_exempt(guard), "the exemption")
        time.sleep(STAYS_FOR)
    wait_for(lambda: not is_exempt(guard), "its end")
    guard.feed([App(time.time(), "game")])
    assert is_exempt(guard)
