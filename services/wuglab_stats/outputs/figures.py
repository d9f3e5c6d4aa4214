"""The figures, as SVG or PDF for a paper. They set global styles, so only an analyst draws them."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from wuglab_stats.analysis.results import Accuracy, Kind, Panel, Report
from wuglab_stats.outputs.drawing import BASE_STYLE, saved
from wuglab_stats.outputs.heat_map import heat_map
from wuglab_stats.outputs.labels import ERROR_COLOURS, ERRORS, Names, percent, percent_range
from wuglab_stats.outputs.notes import messages, rests_on, scoring_notes
from wuglab_stats.outputs.panel import Y_LIMITS, lay_out
from wuglab_stats.outputs.view import error_types, errors_by, forest_reach, of_kind

INK, MUTED, LINE, ACCENT, PAPER = "#1c2324", "#5a6465", "#dfdfd9", "#16697a", "#fffffe"
STYLE: dict[Any, Any] = BASE_STYLE | {
    "font.size": 8,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "figure.constrained_layout.use": True,
    "svg.fonttype": "none",
}
WIDTH = 7.0  # inches: both columns of a page


def draw(report: Report, kind: Kind, name: str, ending: str) -> bytes:
    """With the caveats under it, because a figure travels alone."""
    with rc_context(STYLE):
        figure = Figure()
        own_notes = DRAWINGS[name](figure, report, kind)
        notes = " ".join(dict.fromkeys([*own_notes, *scoring_notes(report, kind)]))
        lines = textwrap.wrap(notes, int(figure.get_figwidth() * 20))
        figure.set_figheight(figure.get_figheight() + 0.11 * len(lines))
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=6, color=MUTED)
        return saved(figure, ending)


def _measures(figure: Figure, report: Report, kind: Kind) -> list[str]:
    panels = of_kind(report.figure, kind)
    drawn = [panel for panel in panels if panel.points]
    figure.set_size_inches(0.5 + (WIDTH - 0.5) * len(drawn) / len(panels), 2.5)
    for axes, panel in zip(figure.subplots(1, len(drawn), sharey=True, squeeze=False)[0], drawn, strict=True):
        _draw_panel(axes, panel)
        axes.label_outer()
    causes = [
        f"No curve for {panel.measure}: {panel.not_estimable.message}"
        for panel in panels
        if panel.not_estimable
    ]
    return causes + messages(note for note in report.caveats if note.code == "t_stand_in")


def _draw_panel(axes: Axes, panel: Panel) -> None:
    layout = lay_out(panel)
    axes.set(xlabel=panel.label, xticks=layout.x_ticks, xlim=layout.x_limits)
    axes.set(ylabel=layout.y_label, yticks=np.linspace(0, 1, 5), ylim=Y_LIMITS)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color=LINE, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.plot(*layout.dots.T, ".", color=MUTED, alpha=0.35, ms=3.5, mew=0)
    axes.fill(*layout.band.T, color=ACCENT, alpha=0.14, linewidth=0)
    axes.plot(*layout.curve.T, color=ACCENT, linewidth=1.6)
    axes.plot(*layout.languages.T, "o", color=INK, markersize=5, markeredgecolor=PAPER, markeredgewidth=0.7)
    for name, (x, y) in layout.names:
        axes.text(x, y, name, ha="center", va="center", size="small")


def _accuracy(figure: Figure, report: Report, kind: Kind) -> list[str]:
    margins = of_kind([*report.totals, *report.accuracy_by_language, *report.accuracy_by_model], kind)
    grid = heat_map(of_kind(report.accuracy, kind), margins, Names(report.accuracy))
    shares = np.array([[cell and cell.accuracy for cell in row] for row in grid.cells], float)
    rows, columns = shares.shape
    longest = max(len(heading.label) for heading in grid.columns)
    side = 0.07 * max(len(heading.label) for heading in grid.rows)
    figure.set_size_inches(max(3.3, 0.4 + side + 0.45 * columns), 0.4 + 0.045 * longest + 0.28 * rows)
    axes = figure.subplots()
    axes.pcolormesh(shares, cmap="YlGnBu", vmin=0, vmax=1.25, edgecolor=PAPER, linewidth=1)
    for row, column in np.argwhere(~np.isnan(shares)):
        cell, share = grid.cells[row][column], shares[row, column]
        text = percent(share) + _beside(cell)
        axes.text(
            column + 0.5,
            row + 0.5,
            text,
            ha="center",
            va="center",
            size=7,
            color=PAPER if share > 0.68 else INK,
        )
    axes.set_xticks(
        np.arange(columns) + 0.5,
        [each.label for each in grid.columns],
        rotation=35,
        ha="left",
        rotation_mode="anchor",
    )
    axes.set_yticks(np.arange(rows) + 0.5, [each.label for each in grid.rows])
    axes.tick_params(length=0, labelcolor=INK, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.invert_yaxis()
    return ["Chance is in round brackets."] if kind == "choice" else []


def _beside(cell: Accuracy | None) -> str:
    if cell and cell.chance is not None:
        return f"\n({percent(cell.chance)})"
    return (
        f"\n[{percent_range(cell.bound_low, cell.bound_high).rstrip('%')}]" if cell and cell.pending else ""
    )


def _forest(figure: Figure, report: Report, kind: Kind) -> list[str]:
    tests = [each for each in of_kind(report.conclusions, kind) if each.languages]
    fits = [
        fit for fit in of_kind(report.regressions, kind) if fit.terms and not fit.name.startswith("joint")
    ]
    groups = {
        "With languages as the units": [
            (each.measure, each.test.estimate, each.test.ci_low, each.test.ci_high) for each in tests
        ]
    }
    groups |= {
        f"Replication: {fit.formula}": [(t.term, t.estimate, t.ci_low, t.ci_high) for t in fit.terms[1:]]
        for fit in fits
    }
    groups = {title: effects for title, effects in groups.items() if effects}
    reach = forest_reach(limit for effects in groups.values() for effect in effects for limit in effect[2:])
    sizes = [len(effects) for effects in groups.values()]
    figure.set_size_inches(4.2, 0.5 + 0.3 * len(sizes) + 0.22 * sum(sizes))
    panels = figure.subplots(len(sizes), sharex=True, squeeze=False, height_ratios=sizes)[:, 0]
    for axes, (title, effects) in zip(panels, groups.items(), strict=True):
        estimate, low, high = np.array([effect[1:] for effect in effects], float).T
        rows = np.arange(len(effects))
        axes.axvline(0, color=MUTED, linewidth=0.6, linestyle=":")
        axes.errorbar(
            estimate, rows, xerr=(estimate - low, high - estimate), fmt="o", color=ACCENT, markersize=4
        )
        axes.set_yticks(rows, [effect[0] for effect in effects], color=INK)
        axes.set(
            title=title, ylim=(len(effects) - 0.5, -0.5), xlim=(-1.1 * math.log(reach), 1.1 * math.log(reach))
        )
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    panels[-1].set_xticks(np.log([1 / reach, 1, reach]), [f"{1 / reach:g}", "1", f"{reach:g}"])
    panels[-1].set_xlabel("Odds ratio per SD, with 95% CI")
    caveats = [f"{each.measure}: " * rests_on(note) + note.message for each in tests for note in each.caveats]
    return caveats + messages(note for fit in fits for note in (*fit.flags, *fit.caveats))


def _errors(figure: Figure, report: Report, kind: Kind) -> list[str]:
    names, errors = Names(report.accuracy), of_kind(report.error_types, kind)
    sides = [
        {name(key): counts for key, counts in errors_by(errors, side, name).items()}
        for side, name in (("language", names.language), ("model", names.model))
    ]
    types = error_types(errors)
    tallest = max(map(len, sides))
    figure.set_size_inches(WIDTH, 1 + 0.2 * tallest)
    for axes, summed in zip(figure.subplots(1, 2), sides, strict=True):
        labels, left = (
            [f"{name} ({counts.total():,})" for name, counts in summed.items()],
            np.zeros(len(summed)),
        )
        for name in types:
            shares = [counts[name] / counts.total() for counts in summed.values()]
            axes.barh(labels, shares, left=left, color=ERROR_COLOURS[name], height=0.7)
            left += shares
        axes.set(xlabel="Share of the wrong answers", xlim=(0, 1), ylim=(tallest - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(axis="y", length=0, labelcolor=INK)
        axes.spines["left"].set_visible(False)
    patches = [Patch(color=ERROR_COLOURS[name], label=ERRORS[name]) for name in types]
    figure.legend(
        handles=patches, loc="outside upper center", ncols=len(types) if len(types) <= 5 else 4, frameon=False
    )
    return []


# Each draws into a figure, and returns the notes that belong under it.
DRAWINGS: dict[str, Callable[[Figure, Report, Kind], list[str]]] = {
    "measures": _measures,
    "accuracy": _accuracy,
    "forest": _forest,
    "errors": _errors,
}
