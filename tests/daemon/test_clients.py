"""Clients of the real daemon that stall, flood, vanish or send rubbish."""

import json
import threading
from contextlib import ExitStack

import pytest

from substitution_guard.control import protocol
from substitution_guard.control.client import connect, greeting
from substitution_guard.daemon.control import server
from substitution_guard.storage.traces.reader import LONGEST_LINE

from ..generated.typing import STRANGER
from ..rigs.guard import FEED
from ..support import wait_for

RUBBISH = {
    b"\xff\x00\n": "expected a line of JSON",
    b"[]\n": "expected a line of JSON",
    b'{"command": []}\n': "expected a line of JSON",
    b"[" * 500_000 + b"\n": "expected a line of JSON",
    b'{"command": "x", "version": %d}\n' % protocol.VERSION: "unknown command",
    b" " * (LONGEST_LINE + 1) + b"\n": "longer than 1,048,576 bytes",
    FEED + b"{oops\n": "feed, line 1: not one JSON object",
    FEED + b'{"t":NaN,"kind":"tap"}\n': 'feed, line 1: "t" must be',
    FEED + b"x" * (LONGEST_LINE + 1): "longer than 1,048,576 bytes",
    greeting(protocol.WriteModels(1 << 40, "import")): "at most 64 MB",
    greeting(protocol.WriteModels(4, "import")) + b"junk": "not a model",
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
            fields = {"command": command, "version": protocol.VERSION, field: value}
            line = json.dumps(fields | {"source": "x", "why": "import"}).encode() + b"\n"
            assert json.loads(client(line).recv(1000))["kind"] == "bad_input"
    assert still_catches_a_stranger(forked)


def test_stalled_clients_block_neither_guarding_nor_stopping(forked, client):
    forked.start()
    stalled = [client(b'{"command"') for _ in range(server.MOST_SILENT + 20)]
    client(FEED + b'{"t":1,')
    client(greeting(protocol.ReadModels()))  # It never reads its large reply.
    client(greeting(protocol.ReadHistory())).close()
    assert still_catches_a_stranger(forked)
    assert stalled[0].recv(1) == b""
    forked.stop()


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
