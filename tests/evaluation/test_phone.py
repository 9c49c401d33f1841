"""The phone's protocols, on a small corpus of generated people."""

import pytest

from substitution_guard.evaluation.corpus import find_sets
from substitution_guard.evaluation.folds import FoldMaker
from substitution_guard.evaluation.protocols import PROTOCOLS, evaluate, plan
from substitution_guard.events import as_taps

from ..generated.phone import Finger, Walker, grab, running, sensed
from ..generated.typing import Typist
from ..support import profile_from, write_trace


@pytest.mark.slow
def test_each_set_gets_its_own_protocols_under_a_prior_without_the_scored(tmp_path):
    def write(name, events):
        (path := tmp_path / f"{name}.jsonl").parent.mkdir(parents=True, exist_ok=True)
        write_trace(path, events)

    for n in range(6):
        finger = Finger(length=300 + 100 * n, slant=0.2 * n - 0.5, rest=2)
        typist = Typist(n, hold=0.1, gap=0.35 + 0.1 * n)
        for seed, part in enumerate(("enroll", "owner")):
            write(f"touch-serwadda/{n}/{part}/a", finger.swipes(220 - 90 * seed, seed=seed))
            write(f"taps-mobikey/{n}/{part}/a", as_taps(typist.events(400, sitting=seed)))
            write(f"gait-bbmas/{n}/{part}/a", Walker(n).walk(85 - 45 * seed, seed=seed))
    write("falls/0/owner/jog", sensed(running(12)))
    write("falls/0/owner/rough", grab())

    sets = find_sets(tmp_path)
    folds = FoldMaker(sets, map)
    results = evaluate(folds, plan(sets, PROTOCOLS, ()), profile_from(""))
    found = {(result.data_set, result.protocol): result.as_json() for result in results}
    measured = {name for _, name in found}
    assert measured == {
        *("touch", "touch-alone", "taps"),
        *("away-swiping-30s", "away-swiping-2m", "away-swiping-10m"),
        *("gait", "gait-alone", "snatch", "snatch-jogging"),
    }
    for key in (("touch-serwadda", "touch"), ("taps-mobikey", "taps"), ("gait-bbmas", "gait")):
        assert found[key]["equal_error"] < 0.25
    assert all(fold.priors for data in sets[1:] for fold in folds.of(data))
    assert found["touch-serwadda", "touch-alone"]["false_alarms"] == 0
    assert found["touch-serwadda", "away-swiping-10m"]["stopped"] > 0.5
    assert found["gait-bbmas", "gait-alone"]["caught"] > 0.5
    assert found["gait-bbmas", "snatch"]["false_alarms"] == 0
    assert (found["falls", "snatch"]["false_alarms"], found["falls", "snatch"]["caught"]) == (1, 1)
    assert found["falls", "snatch-jogging"]["false_alarms"] == 0
