"""Draws the papers' figures. Needs the `plot` extra."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from .modified_mp import CURVE_RATES, Experiment, Roc

DPI = 110


def draw_rocs(experiment: Experiment, rocs: Mapping[str, Roc], path: Path) -> None:
    """Draw the ROC curves, and beside them their shaded corner, magnified."""
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    figure.suptitle(experiment.title)
    whole, corner = figure.subplots(1, 2)
    for axes in (whole, corner):
        _draw_curves(axes, experiment, rocs)
    width, height = experiment.corner
    whole.add_patch(Rectangle((0, 0), width, height, color="0.9", zorder=0))
    # A little headroom, or a curve at 1 would hide in the frame.
    whole.set(xlim=(0, 1), ylim=(0, 1.02))
    corner.set(xlim=(0, width), ylim=(0, height * 1.02), title="The shaded corner")
    whole.legend(loc="lower right")
    figure.savefig(path, dpi=DPI)


def _draw_curves(axes: Axes, experiment: Experiment, rocs: Mapping[str, Roc]) -> None:
    for name, dashes in zip(experiment.classifiers, ("--", "-.", ":"), strict=True):
        label = name.replace("_", " ")
        axes.plot(CURVE_RATES, rocs[name].curve, dashes, color="0.4", linewidth=1, label=label)
    axes.plot(CURVE_RATES, rocs["mp"].curve, color="tab:orange", label="MP")
    axes.plot(CURVE_RATES, rocs["modified_mp"].curve, color="tab:blue", label="modified MP")
    axes.set(xlabel="False rejection rate", ylabel="Detection rate")


def draw_against_best(aucs: Mapping[str, Mapping[str, float]], path: Path) -> None:
    """Plot ensembles against the best member, with a point for each table."""
    methods = ("tupso", "esbe", "modified_mp", "product", "max", "majority")
    figure = Figure(figsize=(10, 6.8), layout="constrained")
    best = [table["best_member"] for table in aucs.values()]
    panels = figure.subplots(2, 3, sharex=True, sharey=True)
    for axes, method in zip(panels.flat, methods, strict=True):
        axes.axline((1, 1), slope=1, color="0.7", linewidth=1, zorder=0)
        axes.scatter(best, [table[method] for table in aucs.values()], s=14)
        axes.set_title(method)
    figure.supxlabel("AUC of the best member, in hindsight")
    figure.supylabel("AUC of the ensemble")
    figure.savefig(path, dpi=DPI)
