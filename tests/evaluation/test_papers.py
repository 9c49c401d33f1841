import json
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from sklearn.metrics import roc_auc_score

from scripts import cut_kdd
from substitution_guard.cli.commands.reproduce import reproduce
from substitution_guard.errors import BadInput
from substitution_guard.evaluation.papers.ranking import holm, rank_methods
from substitution_guard.evaluation.papers.roc import auc
from substitution_guard.evaluation.papers.tables import Table, read_table
from substitution_guard.evaluation.papers.tupso import Settings, make_task, score_methods
from substitution_guard.fusion.ensemble import Ensemble

# Detection at 1%, 5% and 10% false rejection, then AUC, from a separate simulation.
REFERENCE = {
    ("table1", "best_single"): [0.363, 0.521, 0.613, 0.826],
    ("table1", "mp"): [0.278, 0.520, 0.656, 0.854],
    ("table1", "modified_mp"): [0.340, 0.574, 0.668, 0.862],
    ("table2", "best_single"): [0.920, 0.944, 0.953, 0.978],
    ("table2", "mp"): [0.914, 0.961, 0.990, 0.994],
    ("table2", "modified_mp"): [0.996, 0.998, 0.999, 0.9995],
}
SETTINGS = Settings(("adifa_hm", "pga"), "ocf", "adifa_hm", most_rows=10, seed=0)
TWO_MEMBERS = ("--member", "adifa_gm", "--member", "pga")


def run(*arguments, command=reproduce):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def write_table(path, shift):
    rows = np.random.default_rng(0).normal(size=(100, 3))
    rows[:40] += shift
    lines = [f"{a},{b},{c},{'rare' if n < 40 else 'usual'}" for n, (a, b, c) in enumerate(rows)]
    path.write_text("\n".join(["a,b,c,class", *lines]))


@pytest.mark.slow
def test_modified_mp_matches_the_reference_and_draws_both_figures(tmp_path):
    report = json.loads(run("modified-mp", "--json", "--figures", tmp_path).stdout)
    for (table, rule), expected in REFERENCE.items():
        found = report[table][rule]
        detection = [found["detection"][rate] for rate in ("0.01", "0.05", "0.1")]
        assert [*detection, found["auc"]] == pytest.approx(expected, abs=0.01)
    assert [imread(path).shape[1] for path in tmp_path.glob("*.png")] == [1100, 1100]


def test_tupso_on_a_folder(tmp_path):
    write_table(tmp_path / "apart.csv", shift=6)
    write_table(tmp_path / "alike.csv", shift=0)
    (tmp_path / "raw.csv").write_text("1,2,x\n3,4,y\n")
    result = run("tupso", tmp_path, "--json", "--figures", tmp_path, *TWO_MEMBERS)
    report = json.loads(result.stdout)
    apart, alike = report["auc"]["apart"], report["auc"]["alike"]
    for method in ("tupso", "esbe", "best_member"):
        assert apart[method] > 0.95
        assert alike[method] == pytest.approx(0.5, abs=0.12)
    assert alike["best_member"] == max(alike["adifa_gm"], alike["pga"])
    assert report["tables"]["apart"]["target"] == "usual"
    assert report["skipped"] == ["raw.csv"]
    assert "raw.csv, line 1: expected column names" in result.stderr
    assert imread(tmp_path / "tupso.png").shape[1] == 1100


def test_tupso_prints_tables_for_people(tmp_path):
    write_table(tmp_path / "[far].csv", shift=50)
    printed = run("tupso", tmp_path, "--member", "pga").stdout
    lines = [line.split() for line in printed.splitlines()]
    assert ["[far]", "1.000", "1.000", "1.000"] in [line[:4] for line in lines]
    assert "Friedman" in printed


def test_the_experiment_scores_as_the_ensembles_do():
    train, test = np.random.default_rng(0).normal(size=(2, 40, 3))
    scores = score_methods(train, 2 * test, (), SETTINGS)
    for name in ("tupso", "esbe", "modified_mp", "weighted_vote_product"):
        ensemble = Ensemble(SETTINGS.members, name).fit(train)
        assert scores[name] == pytest.approx(ensemble.score_samples(2 * test))


def test_the_two_largest_classes_are_taken_with_ties_in_file_order():
    labels = ("small",) * 3 + ("z", "m", "a") * 12
    task = make_task(Table(np.arange(39.0)[:, None], (), labels), SETTINGS)
    assert task.classes == ("z", "m")
    assert (task.target % 3).tolist() == [[0]] * 10
    assert (task.outliers % 3).tolist() == [[1]] * 10


@pytest.mark.parametrize(("labels", "cause"), [("a" * 9, "two classes"), ("aabb", "at least 8")])
def test_a_table_too_poor_to_test_is_refused(labels, cause):
    with pytest.raises(BadInput, match=cause):
        make_task(Table(np.zeros((len(labels), 1)), (), tuple(labels)), SETTINGS)


def test_auc_agrees_with_scikit_learn_despite_ties():
    target, outliers = np.random.default_rng(0).integers(5, size=(2, 50)) + np.array([[1], [0]])
    expected = roc_auc_score([1] * 50 + [0] * 50, [*target, *outliers])
    assert auc(target, outliers) == pytest.approx(expected)


def test_ranking_by_hand():
    ranking = rank_methods(np.tile([0.9, 0.8, 0.7], (8, 1)), control=0)
    assert ranking.mean_ranks.tolist() == [1, 2, 3]
    assert [ranking.statistic, ranking.p] == pytest.approx([16, np.exp(-8)])
    # The standard error of a mean rank's difference is a half, so z is 2 and 4.
    assert ranking.p_against == pytest.approx([1, 0.0455, 2 * 6.334e-5], rel=1e-3)
    assert rank_methods(np.ones((4, 3)), control=0).p == 1
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_cut_kdd_sets_normal_traffic_against_the_six_commonest_attacks(tmp_path):
    (tmp_path / "names").write_text("normal,a1.\nbytes: continuous.\nland: symbolic.\n")
    sizes = {f"a{number}": 3 * number for number in range(1, 8)} | {"normal": 10}
    lines = [f"{n},{n % 2},{label}.\n" for label, size in sizes.items() for n in range(size)]
    (tmp_path / "data").write_text("".join(lines))
    run(tmp_path / "data", tmp_path / "names", tmp_path / "cut", command=cut_kdd.main)
    paths = sorted((tmp_path / "cut").iterdir())
    assert [path.name for path in paths] == [f"kdd.a{number}.arff.gz" for number in range(2, 8)]
    table = read_table(paths[-1])
    assert Counter(table.labels).most_common() == [("normal", 10), ("a7", 10)]
    assert table.nominal == (1,)
