"""Losing the bus, as happens at every logout and shutdown, disturbs nothing else."""

import asyncio
import gc
import os
import select
import signal
from contextlib import AsyncExitStack, suppress

import pytest
from dbus_fast import BusType

from substitution_guard.platforms.linux.connections.bus import NoAnswer, connected

from ...rigs.desktop import adopt_environment

DAEMON = "org.freedesktop.DBus"


@pytest.fixture
def lose_connection(bus, processes, monkeypatch):
    adopt_environment(processes, monkeypatch)

    left_open = AsyncExitStack()

    async def lose():
        client = await left_open.enter_async_context(connected(BusType.SESSION))
        bus.daemon.kill()
        bus.daemon.wait()
        return client

    return lose


async def assert_no_answer(client):
    with pytest.raises(NoAnswer):
        await client.call(DAEMON, "/", f"{DAEMON}.GetId")


@pytest.mark.parametrize("unnoticed", [True, False], ids=["on writing", "on reading"])
def test_a_lost_bus_logs_no_traceback(lose_connection, caplog, unnoticed):
    async def ask():
        client = await lose_connection()
        while not unnoticed and client.connection.connected:
            await asyncio.sleep(0.01)
        await assert_no_answer(client)

    asyncio.run(ask())
    gc.collect()
    assert caplog.text == ""


def test_a_call_on_a_lost_bus_leaves_the_next_user_of_its_descriptor_listening(lose_connection):
    async def ask():
        read_end, write_end = os.pipe()
        client = await lose_connection()
        number, heard = client.connection._fd, asyncio.Event()
        with suppress(EOFError, OSError):
            await client.connection.wait_for_disconnect()
        os.dup2(read_end, number)
        asyncio.get_running_loop().add_reader(number, heard.set)
        await assert_no_answer(client)
        os.write(write_end, b"key")
        async with asyncio.timeout(5):
            await heard.wait()
        return number, read_end, write_end

    for descriptor in asyncio.run(ask()):
        os.close(descriptor)


def test_connecting_leaves_the_loops_handler_of_errors_alone(lose_connection):
    async def handler_after_connecting():
        await lose_connection()
        return asyncio.get_running_loop().get_exception_handler()

    assert asyncio.run(handler_after_connecting()) is None


def test_a_bus_that_is_slow_to_read_is_waited_for(bus, processes, monkeypatch):
    adopt_environment(processes, monkeypatch)
    monkeypatch.setattr("substitution_guard.platforms.linux.connections.bus.ANSWERS_WITHIN", 30.0)

    async def ask():
        async with connected(BusType.SESSION) as client:
            question = (DAEMON, "/", f"{DAEMON}.NameHasOwner", "s", DAEMON)
            bus.daemon.send_signal(signal.SIGSTOP)
            try:
                calls = asyncio.gather(*(client.call(*question) for _ in range(2000)))
                await asyncio.sleep(0)
                assert not select.select([], [client.connection._fd], [], 0)[1], "it did not fill"
            finally:
                bus.daemon.send_signal(signal.SIGCONT)
            return await calls

    assert asyncio.run(ask()) == [[True]] * 2000
