"""Accuracy, with intervals in which the answers to one blank count as a cluster."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from wuglab_stats.analysis.caveats import scoring_caveats
from wuglab_stats.analysis.cells import ALPHA, COUNTS, Floats, answered, group_codes, records, sum_by
from wuglab_stats.analysis.results import Accuracy, AccuracyViews, CopyBaseline, Kind


def accuracy_views(cells: pd.DataFrame, trials_left: int) -> AccuracyViews:
    of_all_models = sum_by(cells, ["item", "language", "phenomenon", "kind", "prompt", "chance"], COUNTS)
    return AccuracyViews(
        totals=accuracy_by(of_all_models, []),
        accuracy=accuracy_by(cells, ["language", "model", "prompt"]),
        accuracy_by_language=accuracy_by(of_all_models, ["language"]),
        accuracy_by_model=accuracy_by(cells, ["model"]),
        accuracy_by_prompt=accuracy_by(of_all_models, ["prompt"]),
        accuracy_by_phenomenon=[row for row in accuracy_by(of_all_models, ["phenomenon"]) if row.phenomenon],
        caveats=list(scoring_caveats(cells, trials_left)),
    )


@np.errstate(divide="ignore", invalid="ignore")  # a share of no answers is NaN, and then None
def accuracy_by(cells: pd.DataFrame, by: Sequence[str]) -> list[Accuracy]:
    table = sum_by(cells, ["kind", *by], COUNTS)
    groups = group_codes(cells, ["kind", *by])[0]
    correct, wrong, pending, no_answer = (
        table[name].to_numpy() for name in ("correct", "wrong", "pending", "no_answer")
    )
    n = correct + wrong
    accuracy = correct / n
    effective = _effective_sizes(cells, groups, accuracy)
    low, high = proportion_confint(accuracy * effective, effective, ALPHA, method="wilson")
    by_chance = np.bincount(groups, np.nan_to_num(cells["chance"]) * answered(cells))
    shares = {
        "n": n,
        "accuracy": accuracy,
        "ci_low": np.where(correct > 0, low, accuracy),
        "ci_high": np.where(wrong > 0, high, accuracy),
        "bound_low": correct / (n + pending),
        "bound_high": (correct + pending) / (n + pending),
        "answer_rate": 1 - no_answer / (n + pending),
        "accuracy_answered": correct / (n - no_answer),
        "chance": np.where(table["kind"] == "choice", by_chance / n, np.nan),
    }
    rows = (Accuracy(**row) for row in records(table.join(pd.DataFrame(shares))))
    return sorted(rows, key=lambda row: row.kind != "free")


def _effective_sizes(cells: pd.DataFrame, groups: np.ndarray, accuracy: Floats) -> Floats:
    """How many independent answers would be as informative (Kish 1965; Korn and Graubard 1998).

    It lies between the number of answers and, at worst, the number of blanks.
    """
    counts = ["correct", "wrong"]
    blanks = sum_by(cells[["item", *counts]].assign(group=groups), ["item", "group"], counts)
    group, correct, wrong = (blanks[name].to_numpy() for name in ("group", "correct", "wrong"))
    sizes = correct + wrong
    n = np.bincount(group, sizes)
    fewest = n**2 / np.bincount(group, sizes**2)
    variance = np.bincount(group, (correct - accuracy[group] * sizes) ** 2) / n**2
    effective = accuracy * (1 - accuracy) / variance
    bounded: Floats = np.where((fewest >= 2) & ~np.isnan(effective), effective, fewest).clip(fewest, n)
    return bounded


def copy_baseline(cells: pd.DataFrame, kind: Kind) -> list[CopyBaseline]:
    rows = []
    blanks = sum_by(cells, ["language", "item", "copy_correct"])
    for language, group in blanks.groupby("language", observed=True):
        known = group["copy_correct"].dropna()
        correct, wrong = group.loc[group["copy_correct"] == 0, ["correct", "wrong"]].sum()
        rows.append(
            CopyBaseline(
                language=str(language),
                kind=kind,
                blanks=len(group),
                known=len(known),
                baseline=known.mean() if len(known) else None,
                accuracy_where_copying_is_wrong=correct / (correct + wrong) if correct + wrong else None,
            )
        )
    return rows
