"""The curves that `evaluate --figures` draws. Needs the `plot` extra."""

from collections.abc import Sequence
from itertools import cycle, product
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..events import Key
from .papers.figures import DPI
from .papers.roc import detection
from .protocols import PROTOCOLS, Result
from .replaying import ATTACK_KEYS
from .tallies import pooled, share_caught

_STYLES = list(product(("-", "--", ":", "-."), (f"C{n}" for n in range(10))))
_NAMES_IN_A_COLUMN = 18


def draw_roc(results: Sequence[Result], path: Path) -> None:
    rates = np.geomspace(0.001, 1, 200)
    curves = {}
    for result in results:
        everyone = pooled(result.tallies)
        if everyone.owner_scores and everyone.impostor_scores:
            caught = detection(
                np.array(everyone.owner_scores), np.array(everyone.impostor_scores), rates
            )
            curves[f"{result.protocol}: {result.data_set}"] = caught.tolist()
    _draw(rates.tolist(), curves, "share of the owner's pieces rejected (one threshold)", path)


def draw_keys_to_lock(results: Sequence[Result], path: Path) -> None:
    keys = np.geomspace(10, ATTACK_KEYS, 200).tolist()
    curves = {
        f"{result.protocol}: {result.data_set}": [share_caught(lasted, by) for by in keys]
        for result in results
        if PROTOCOLS[result.protocol].kind is Key
        and not PROTOCOLS[result.protocol].heeds_pauses
        and (lasted := pooled(result.tallies).lasted)
    }
    _draw(keys, curves, "keys typed", path)


def draw_prompts(results: Sequence[Result], path: Path) -> None:
    """The guard's settings against a screen lock's timeouts, on the same days and visits."""
    figure = Figure(figsize=(7, 4.4))
    axes = figure.subplots()
    for family, name in (("curve", "the guard, by challenge_below"), ("timeout", "a screen lock")):
        points = {
            result.protocol.partition("-")[2]: (found["false_alarm_rate"], found["caught"])
            for result in results
            if result.protocol.startswith(f"{family}-") and "caught" in (found := result.as_json())
        }
        if points:
            axes.plot(*zip(*points.values(), strict=True), "o-", label=name)
            axes.legend(loc="upper left")
        for label, point in points.items():
            axes.annotate(label, point, (5, -10), textcoords="offset points", fontsize="small")
    stopped = "share of strangers stopped by 20 keys,\nafter pauses from 30 s to 30 min"
    axes.set_xscale("symlog", linthresh=0.1)
    axes.set(xlabel="prompts a day", ylabel=stopped, ylim=(0, 1.01))
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=DPI, bbox_inches="tight")


FIGURES = {"roc.png": draw_roc, "keys-to-lock.png": draw_keys_to_lock, "prompts.png": draw_prompts}


def _draw(xs: Sequence[float], curves: dict[str, list[float]], label: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4.4))
    axes = figure.subplots()
    for (name, ys), (dashes, colour) in zip(curves.items(), cycle(_STYLES)):
        axes.semilogx(xs, ys, dashes, color=colour, label=name.replace("$", r"\$"))
    axes.set(xlabel=label, ylabel="share of impostors caught", ylim=(0, 1.01))
    axes.grid(alpha=0.3)
    if curves:  # There may be dozens, so the picture grows to hold their names beside the axes.
        columns = ceil(len(curves) / _NAMES_IN_A_COLUMN)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small", ncols=columns)
    figure.savefig(path, dpi=DPI, bbox_inches="tight")
