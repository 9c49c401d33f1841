"""Fitting what a model knows, on generated readings and people."""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from substitution_guard.evaluation.calibrate import TRIALS, fit
from substitution_guard.groups.calibration import FILE, Reading, row_for

from ..generated.apps import Worker
from .test_evaluate import write_person


def runs(mean, repeats=1):
    """Each reading is normal, so its true log ratio is known."""
    drawn = np.random.default_rng(mean + 5).normal(mean, 1, (2000, 4 // repeats))
    return [[Reading("", 100, 1, {"a": x}) for x in run.repeat(repeats)] for run in drawn]


def test_it_finds_the_line_that_makes_a_true_log_ratio():
    row = fit(runs(2), runs(1))
    assert (row.learnt, row.slope, row.offset) == pytest.approx((100, 1, -1.5), abs=0.1)


def test_readings_that_repeat_themselves_or_tell_nobody_apart_get_less_weight():
    independent = fit(runs(2), runs(1)).weight
    assert fit(runs(2, repeats=4), runs(1, repeats=4)).weight < 0.6 * independent
    assert abs(fit(runs(1), runs(1)).slope) < 0.01


def test_the_shipped_table_has_a_row_for_each_trial_and_is_read_between_them():
    table = json.loads(FILE.read_text())
    assert {name: len(rows) for name, rows in table.items()} == Counter(
        trial.source for trial in TRIALS for _ in trial.runs
    )
    low, high = table["writing"][:2]
    between = row_for("writing", (low["learnt"] + high["learnt"]) / 2)
    assert between.weight == pytest.approx((low["weight"] + high["weight"]) / 2)
    assert row_for("writing", 0).weight == low["weight"]


@pytest.mark.slow
def test_the_script_refits_one_source_and_keeps_the_rest(tmp_path):
    for n in range(3):
        worker, other = Worker.generate(1 + n), Worker.generate(4 + n)
        write_person(
            tmp_path / f"corpus/commands-schonlau/u{n}",
            enroll={"a": worker.commands(2000)},
            owner={"b": worker.commands(200, seed=1)},
            impostor={"c": other.commands(200, seed=1)},
        )
    script = [sys.executable, "-m", "substitution_guard.evaluation.calibrate", tmp_path / "corpus"]
    subprocess.run([*script, "commands", "--output", tmp_path / "table"], check=True)
    new, shipped = (json.loads(path.read_text()) for path in (tmp_path / "table", FILE))
    assert [row["learnt"] for row in new["commands"]] == [1200, 2000]
    assert all(row["slope"] > 0 and row["weight"] > 0 for row in new["commands"])
    assert new | {"commands": None} == shipped | {"commands": None}
    refused = subprocess.run([*script, "gait"], capture_output=True, text=True)
    assert (refused.returncode, "gait needs gait-bbmas" in refused.stderr) == (2, True)
