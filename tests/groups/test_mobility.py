"""The mobility group, on generated people."""

import math
import pickle
import random

import pytest

from substitution_guard.events import Cell, Location, Wifi
from substitution_guard.groups.calibration import row_for
from substitution_guard.groups.mobility.model import MobilityModel

from ..context_support import samples, scored, taught, watched
from ..generated.apps import DAY, HOUR, MONDAY
from ..generated.mobility import SOURCES, Place, Resident

OWNER = Resident.generate(0)
STRANGERS = [Resident.generate(seed) for seed in range(1, 5)]
LATER = MONDAY + 28 * DAY
ELSEWHERE = Place(OWNER.home.north + 1500, OWNER.home.east)
AN_HOUR = row_for("mobility", 0).weight


def fresh(secret: bytes = b"secret") -> MobilityModel:
    return MobilityModel(secret)


@pytest.fixture(scope="module")
def group() -> MobilityModel:
    return taught(fresh(), OWNER.days(21))


@pytest.mark.parametrize("source", SOURCES)
def test_any_one_source_leaves_the_owner_alone_and_catches_a_thief_within_the_day(source):
    group = taught(fresh(), OWNER.days(14, sources=[source]))
    assert group.progress == 1
    assert watched(group, OWNER.days(14, LATER, sources=[source], seed=1)).challenges == []
    for thief in STRANGERS:
        assert watched(group, thief.days(1, LATER, sources=[source])).challenges


def test_score_answers_from_the_first_sighting_while_the_watch_waits():
    here, there = [Wifi(MONDAY, ("here",))], [Wifi(MONDAY, ("there",))]
    assert fresh().score(samples(fresh(), here)) is None
    group = taught(fresh(), here)
    assert scored(group, here).u > 0.9 > 0.1 > scored(group, there).u
    assert group.watch().judge(samples(group, here)[0]) == "still learning"


def test_a_newly_granted_source_abstains_until_it_has_matured():
    group = taught(fresh(), OWNER.days(7, sources=["wifi"]))
    fixes = OWNER.home.stay(LATER, 12, sources=["location"])
    assert watched(group, fixes).opinions == []
    assert group.watch().judge(samples(group, fixes)[0]) == "still learning"


def test_partial_scans_are_the_same_place(group):
    whole = {name for scan in OWNER.home.stay(MONDAY, 5, sources=["wifi"]) for name in scan.ids}
    for name in (name for name in whole if name.startswith("ap-")):
        assert scored(group, [Wifi(LATER, (name, "new neighbour"))]).u > 0.7


def test_empty_scans_and_placeholder_fixes_are_no_place():
    nothing = [Wifi(MONDAY, ()), Cell(MONDAY, ("", "unknown")), Location(MONDAY, 0, 0, 5)]
    assert samples(fresh(), [*nothing, Location(MONDAY, 48, 11, 1e6)]) == []
    assert len(samples(fresh(), [*nothing, Wifi(MONDAY + 1, ("real",))])) == 1


@pytest.mark.parametrize("accuracy", [70, 300, 1500, 5000])
def test_poor_fixes_at_home_raise_no_challenge_but_show_another_city(group, accuracy):
    for place, challenges in ((OWNER.home, 0), (Place(300_000, 0), 1)):
        fixes = place.stay(LATER, 10, sources=["location"], accuracy=accuracy)
        assert len(watched(group, fixes).challenges) == challenges


def test_next_door_is_less_strange_than_abroad(group):
    next_door = Place(OWNER.home.north + 150, OWNER.home.east)
    home, near, town, abroad = (
        scored(group, place.stay(LATER, 1, sources=["location"], accuracy=10)).u
        for place in (OWNER.home, next_door, ELSEWHERE, Place(300_000, 0))
    )
    assert home > 0.9 > near > town > abroad


def test_the_right_place_at_the_wrong_time(group):
    def at_work(hours: float) -> dict[str, float]:
        return dict(scored(group, OWNER.work.stay(LATER + hours * HOUR, 1)).members)

    noon, night, sunday = at_work(13), at_work(1), at_work(6 * 24 + 13)
    assert noon["place"] == pytest.approx(night["place"], abs=0.1)
    assert noon["time of day"] > 0.85 > 0.3 > night["time of day"]
    assert noon["time of week"] > sunday["time of week"] + 0.15


def test_an_unusual_move_between_usual_places():
    rounds = [Wifi(MONDAY + HOUR / 3 * i, ("abc"[i % 3],)) for i in range(300)]
    group = taught(fresh(), rounds)
    usual, unusual = (
        scored(group, [Wifi(LATER, ("a",)), Wifi(LATER + 600, (to,))]).members for to in "bc"
    )
    assert usual["moves"] > 0.9 > 0.4 > unusual["moves"]


def test_time_abstains_until_a_week_has_been_seen():
    tonight = OWNER.home.stay(LATER, 1)
    assert set(scored(taught(fresh(), OWNER.days(6)), tonight).members) <= {"place", "moves"}
    assert "time of day" in scored(taught(fresh(), OWNER.days(7)), tonight).members


def test_a_familiar_place_argues_little(group):
    opinions = watched(group, OWNER.home.stay(LATER, 5)).opinions
    assert all(0.4 < opinion.reading.log_ratios["place"] < math.log(2) for opinion in opinions)


def test_scanning_more_often_or_with_more_sources_adds_no_doubt(group):
    def doubt(every: float, sources: tuple[str, ...]) -> float:
        return watched(group, Place(300_000, 0).stay(LATER, 3, every, sources)).doubt

    assert doubt(600, ("wifi",)) == pytest.approx(3 * AN_HOUR, rel=0.15)
    assert doubt(10, ("wifi",)) == pytest.approx(doubt(600, ("wifi",)), rel=0.05)
    assert doubt(10, SOURCES) == pytest.approx(doubt(600, ("wifi",)), rel=0.05)


def test_scanning_more_often_teaches_no_more():
    often, seldom = (
        taught(fresh(), OWNER.home.stay(MONDAY, 25, every, ["cell"])) for every in (10, 600)
    )
    assert seldom.progress == 0.25
    assert often.progress == pytest.approx(0.25, abs=0.005)


def test_a_suspend_is_not_a_night_in_a_strange_place(group):
    vigil = watched(group, OWNER.home.stay(LATER, 1) + ELSEWHERE.stay(LATER + 12 * HOUR, 1 / 6))
    assert 0 < vigil.doubt < AN_HOUR / 2


def test_a_travelling_owner_is_asked_once_in_each_city(group):
    def visit(north: float, start: float) -> list:
        sights = [Place(north + 400 * stop, 0) for stop in range(6)]
        return [e for i, place in enumerate(sights) for e in place.stay(start + 8 * HOUR * i, 8)]

    assert len(watched(group, visit(300_000, LATER)).challenges) == 1
    both = visit(300_000, LATER) + visit(600_000, LATER + 2 * DAY)
    assert len(watched(group, both).challenges) == 2


@pytest.mark.parametrize("source", SOURCES)
def test_vouching_near_home_trusts_only_that_place_and_not_for_ever(group, source):
    def stay(place: Place, day: int) -> list:
        return place.stay(LATER + day * DAY, 24, sources=[source])

    friend = stay(ELSEWHERE, 0)
    assert len(watched(group, friend + stay(ELSEWHERE, 1)).challenges) == 1
    assert len(watched(group, friend + stay(STRANGERS[0].home, 1)).challenges) == 2
    assert len(watched(group, friend + stay(ELSEWHERE, 10)).challenges) == 2


def test_an_unlock_during_a_poor_fix_does_not_trust_the_owners_whole_town(group):
    poor = OWNER.home.stay(LATER, 1 / 6, sources=["location"], accuracy=5000)
    at_home, away = samples(group, poor + ELSEWHERE.stay(LATER + HOUR, 1 / 6, sources=["location"]))
    watch = group.watch()
    watch.judge(at_home)
    watch.vouch()
    assert watch.judge(away).u < 0.3


def test_a_former_home_fades():
    stays = OWNER.home.stay(MONDAY, 21 * 24, 1800, ["cell"])
    group = taught(fresh(), stays + ELSEWHERE.stay(LATER, 21 * 24, 1800, ["cell"]))
    old, new = (
        scored(group, at.stay(LATER, 24)).reading.log_ratios["place"]
        for at in (OWNER.home, ELSEWHERE)
    )
    assert new - old == pytest.approx(math.log(2), abs=0.15)


def test_endless_new_places_evict_the_least_used():
    passing = [Wifi(LATER + 120 * i, tuple(f"{i}-{k}" for k in range(20))) for i in range(1000)]
    group = taught(fresh(), OWNER.days(7, sources=["wifi"]) + passing)
    assert sum(array.nbytes for array in group.dump().values()) < 800_000
    assert scored(group, OWNER.home.stay(LATER, 1)).u > 0.8


def test_neither_samples_nor_the_model_hold_names_or_coordinates():
    events = [
        Wifi(MONDAY, ("canary",)),
        Cell(MONDAY, ("canary",)),
        Location(MONDAY, 48.25, 11.75, 5),
    ]
    one, other = (samples(fresh(secret), events) for secret in (b"one", b"other" * 30))
    kept = pickle.dumps((one, taught(fresh(), events).dump()))
    for canary in (b"canary", pickle.dumps(48.25)[-10:-1], pickle.dumps(11.75)[-10:-1]):
        assert canary in pickle.dumps(events)
        assert canary not in kept
    marks = [{m for s in run for layer in s.layers.values() for m in layer} for run in (one, other)]
    assert len(marks[0]) == 14
    assert marks[0].isdisjoint(marks[1])


def test_results_depend_neither_on_the_secret_nor_on_being_stored(group):
    other = MobilityModel(b"other", taught(fresh(b"other"), OWNER.days(21)).dump())
    for person in (OWNER, STRANGERS[0]):
        day = person.days(1, LATER, seed=1)
        assert scored(other, day) == scored(group, day)


def test_any_times_and_positions_give_confidences_in_range():
    rng = random.Random(0)
    events = []
    for _ in range(900):
        t, tz = rng.choice([0, MONDAY, rng.uniform(0, 1e11)]), rng.randint(-86_400, 86_400)
        lat, lon = rng.choice([-90, 90, 1]), rng.choice([-180, 180, rng.uniform(-180, 180)])
        events.append(Location(t, lat, lon, rng.choice([0, 30, 900, 1e8]), tz))
        events.append(Wifi(t, tuple(rng.choices("abcdef", k=rng.randrange(4))), tz))
    group = taught(fresh(), events)
    opinions = [*watched(group, events).opinions, scored(group, events)]
    assert len(opinions) > 500
    assert all(0 < u < 1 for opinion in opinions for u in opinion.members.values())
    assert max(opinion.evidence for opinion in opinions[:-1]) == AN_HOUR / 2
