"""Wi-Fi and position, from stand-ins for NetworkManager, iwd and GeoClue on a real bus."""

import pytest

from substitution_guard.platforms import collector as base
from substitution_guard.platforms.host.clock import steady_time, time_asleep
from substitution_guard.platforms.linux.surroundings import geoclue, networkmanager, wifi
from substitution_guard.platforms.linux.surroundings.wifi import WifiScans

from ...rigs.collecting import context
from ...rigs.focus import await_collector
from ...rigs.surroundings import (
    ADAPTER,
    CLIENT,
    CLIENT_PATH,
    NETWORK_NAME,
    RADIO,
    STATION,
    WIRELESS,
    GeoClue,
    Iwd,
    NetworkManager,
)
from ...support import wait_for

NEAR, FAR, OLD = "aa:00:00:00:00:01", "aa:00:00:00:00:02", "aa:00:00:00:00:03"


@pytest.fixture
def rig(bus, collecting, monkeypatch):
    monkeypatch.setattr(base, "FIRST_RETRY", 0.05)
    monkeypatch.setattr(wifi, "SETTLES_WITHIN", 0.05)
    return collecting


@pytest.fixture
def manager(bus):
    service = bus.serve(NetworkManager)
    service.add_radio()
    return service.start()


def sighting(rig):
    """Return what a collector that starts now sees."""
    seen = []
    rig.start(WifiScans(context(seen.append)))
    return seen[0].ids if seen else ()


def test_access_points_come_strongest_first_with_no_scan_and_no_name(manager, rig):
    manager.see(FAR.upper(), 30)
    manager.see(NEAR.upper(), 80)
    assert sighting(rig) == (NEAR, FAR)
    assert manager.calls == ["GetManagedObjects"]


def test_what_was_seen_before_a_journey_and_the_own_hotspot_are_no_place(manager, rig, monkeypatch):
    later = steady_time() + 3600
    monkeypatch.setattr(networkmanager, "steady_time", lambda: later)
    manager.see(OLD, 90)
    near, _ = manager.see(NEAR, 80, ago=-1800), manager.see(FAR, 30, ago=-1800)
    assert sighting(rig) == ()
    manager.change(RADIO, WIRELESS, ActiveAccessPoint=near, LastScan=int(later - 1800) * 1000)
    assert sighting(rig) == (NEAR, FAR)
    manager.change(RADIO, WIRELESS, Mode=3)
    assert sighting(rig) == ()


def test_it_sleeps_until_there_is_a_service_a_radio_and_something_in_view(bus, rig):
    collector = rig.start(WifiScans(rig.context))
    assert collector.detail == "neither NetworkManager nor iwd is running"
    rig.until_idle()
    manager = bus.serve(NetworkManager).start()
    rig.until(lambda: collector.detail == "NetworkManager has no Wi-Fi device", "the service")
    rig.until_idle()
    manager.add_radio()
    rig.until(lambda: collector.available, "the radio")
    manager.see(NEAR, 80)
    assert rig.until(lambda: rig.events, "the sighting")[0].ids == (NEAR,)
    manager.stop()
    rig.until(lambda: not collector.available, "the report")


def test_a_burst_of_news_is_put_off_and_staying_put_is_repeated(manager, rig, monkeypatch):
    monkeypatch.setattr(wifi, "REPEAT_EVERY", 0.5)
    manager.see(NEAR, 80)
    rig.start(WifiScans(rig.context))
    for _ in range(50):
        manager.see(FAR, 30)
    rig.until(lambda: len(rig.events) >= 3, "two repeats")
    assert rig.events[2].ids == (NEAR, FAR)
    assert rig.events[2].t - rig.events[0].t > 0.9


def test_iwd_gives_addresses_or_else_a_digest_and_never_a_name(bus, rig):
    iwd = bus.serve(Iwd).start()
    iwd.see(NETWORK_NAME, -80)
    iwd.see(b"other", -40, NEAR.upper(), FAR)
    *addresses, digest = sighting(rig)
    assert addresses == [NEAR, FAR]
    assert NETWORK_NAME.hex()[:8] not in digest and sighting(rig)[-1] == digest
    assert "Scan" not in iwd.calls


def test_an_unconnected_iwd_is_believed_only_after_a_scan(bus, rig):
    iwd = bus.serve(Iwd).start()
    iwd.see(NETWORK_NAME, -40, NEAR)
    iwd.change(ADAPTER, STATION, quietly=True, State="disconnected")
    assert rig.start(WifiScans(rig.context)).available and not rig.events
    iwd.change(ADAPTER, STATION, Scanning=False)
    assert rig.until(lambda: rig.events, "the sighting")[0].ids == (NEAR,)


def test_a_refusal_by_iwd_names_the_cause_unless_networkmanager_serves(bus, rig):
    bus.serve(Iwd).start().refused.add("GetManagedObjects")
    collector = rig.start(WifiScans(rig.context))
    assert not collector.available and "netdev" in collector.detail
    manager = bus.serve(NetworkManager)
    manager.add_radio()
    manager.start()
    rig.until(lambda: collector.detail == "access points from NetworkManager", "the service")


def test_geoclue_is_started_again_after_a_refusal_and_a_restart(bus, rig):
    service = bus.serve(GeoClue)
    collector = rig.start(geoclue.GeoClue(rig.context))
    assert "not installed" in collector.detail
    service.refused.add("Start")
    service.start()
    rig.until(lambda: "privacy settings" in collector.detail, "the refusal")
    service.refused.clear()
    for place in ((51.5, -0.1), (48.9, 2.3)):
        rig.until(lambda: collector.available, "the client")
        service.move_to(*place)
        fix = rig.until(lambda: rig.events, "the position").pop()
        assert (fix.lat, fix.lon, fix.accuracy) == (*place, 25)
        service.stop()
        rig.until(lambda: not collector.available, "the report")
        rig.events.clear()
        service.start()


@pytest.mark.parametrize("end", ["a long sleep", "switching location off"])
def test_a_position_is_repeated_only_while_it_can_be_true(bus, rig, monkeypatch, end):
    monkeypatch.setattr(geoclue, "REPEAT_EVERY", 0.02)
    service = bus.serve(GeoClue).start()
    rig.start(geoclue.GeoClue(rig.context))
    service.move_to(51.5, -0.1)
    rig.until(lambda: len(rig.events) > 3, "repeats")
    if end == "a long sleep":
        monkeypatch.setattr(geoclue, "time_asleep", lambda: time_asleep() + 3600)
    else:
        service.change(CLIENT_PATH, CLIENT, Active=False)
    rig.until_idle()
    assert service.calls.count("Start") == (2 if end == "a long sleep" else 1)


def test_the_daemon_asks_geoclue_only_if_the_profile_does_and_logs_no_place(bus, manager, guard):
    service = bus.serve(GeoClue).start()
    manager.see(NEAR, 80)
    guard.start()
    await_collector(guard, "wifi")
    assert "geoclue" not in guard.status()["collectors"] and not service.calls
    guard.stop()

    guard.set_profile(collectors={"geoclue": True})
    guard.start()
    await_collector(guard, "geoclue")
    service.move_to(51.54321, -0.1)
    wait_for(lambda: "GetAll" in service.calls, "the position to be read")
    told = str(guard.status())
    guard.stop()
    told += guard.log.read_text()
    assert not any(secret in told for secret in (NEAR, NETWORK_NAME.decode(), "51.54"))
