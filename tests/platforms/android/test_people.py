"""The real daemon on a stand-in phone, in the hands of generated people."""

import time

from substitution_guard.storage.packing import pack
from substitution_guard.storage.store import Contents, Store

from ...generated.phone import OTHER_THUMB, THUMB, WALKER, held, pulled, running, sensed
from ...rigs.phone import NO_READER, frame, phone_fixture
from ...support import SECRET, enrolled, wait_for

phone = phone_fixture

# The stand-in's screen is 800 units wide.
UNITS_A_THOUSANDTH = 0.8


def swipe_on(phone, finger, count):
    """All at once, stamped from now on."""
    lines, place = [], 0j
    for touch in finger.swipes(count, start=time.monotonic(), seed=1):
        place += UNITS_A_THOUSANDTH * complex(touch.dx, touch.dy)
        axes = {"POSITION_X": round(place.real), "POSITION_Y": round(place.imag)}
        changes = {"down": axes | {"TRACKING_ID": 1}, "move": axes, "up": {"TRACKING_ID": -1}}
        lines += frame(touch.t, **changes[touch.phase])
    phone.touch(lines)


def carry(phone, motions):
    phone.move((one.t - motions[0].t, one.x, one.y, one.z) for one in motions)


def test_the_owner_swipes_and_walks_in_peace_but_a_grab_and_a_stranger_lock(phone, guard):
    owner = enrolled(THUMB.swipes(300), WALKER.walk(300))
    models = {name: pack(owner.groups[name].dump()) for name in ("touch", "gait")}
    Store(guard.paths.store).write_models(models, Contents(SECRET))
    phone.open_route("adb")
    phone.reply("termux-fingerprint", NO_READER)  # With no PIN either, an alarm locks at once.
    carry(phone, WALKER.walk(60, seed=1))
    guard.start()

    def opinion(group):
        return wait_for(lambda: guard.status()["groups"][group]["u"], f"an opinion of {group}")

    def reason_for_lock():
        guard.await_state("locked")
        assert phone.lines("locked") == ["1"]
        wait_for(lambda: not phone.is_sensing(), "the sensor's release")
        return guard.status()["last_alarm"]["reason"]

    wait_for(lambda: guard.status()["collectors"]["android_touch"]["available"], "touches")
    swipe_on(phone, THUMB, 10)
    assert opinion("touch") > 0.5 and opinion("gait") > 0.5
    assert (guard.state(), guard.status()["last_alarm"]) == ("guarding", None)

    # Again and again, since a busy machine may miss the moment.
    carry(phone, sensed(*[held(2.2), pulled(), running(4)] * 5))
    assert "pull" in reason_for_lock()

    phone.lock(False)
    guard.await_state("guarding")
    swipe_on(phone, OTHER_THUMB, 100)
    assert reason_for_lock() == "touch"
