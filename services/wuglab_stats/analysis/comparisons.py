"""Compares models in pairs, on the blanks that both answered."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri
from statsmodels.stats.multitest import multipletests

from wuglab_stats.analysis.cells import ALPHA, Floats, sum_by
from wuglab_stats.analysis.results import Comparison, Kind, Note
from wuglab_stats.analysis.wording import counted, p_phrase


def holm(p_values: Sequence[float | None]) -> list[float]:
    return list(map(float, multipletests(p_values, method="holm")[1])) if p_values else []


def compare_models(cells: pd.DataFrame, kind: Kind) -> list[Comparison]:
    """Every pair under each prompt, corrected together by Holm's method."""
    summed = sum_by(cells, ["prompt", "item", "model"])
    summed["share"] = summed["correct"] / (summed["correct"] + summed["wrong"])
    comparisons = []
    for prompt, rows in summed.groupby("prompt", observed=True):
        shares = rows.pivot(index="item", columns="model", values="share")
        by_model = {str(model): shares[model].to_numpy(float) for model in sorted(shares.columns)}
        for first, second in itertools.combinations(by_model, 2):
            pair = Comparison(
                first=first, second=second, prompt=str(prompt), kind=kind, blanks=0, sentence=""
            )
            comparisons.append(_compare(pair, by_model[first] - by_model[second]))
    tested = [comparison for comparison in comparisons if comparison.p is not None]
    for comparison, p in zip(tested, holm([comparison.p for comparison in tested]), strict=True):
        comparison.p_adjusted = p
        comparison.sentence = _sentence(comparison, p, corrected=len(tested) > 1)
    return comparisons


def _compare(result: Comparison, differences: Floats) -> Comparison:
    """McNemar's test as Durkalski et al. (2003) extend it to clusters: a blank's samples count once."""
    differences = differences[~np.isnan(differences)]
    result.blanks = len(differences)
    if result.blanks < 2 or not differences.any():
        code, cause = ("too_few_blanks", "have fewer than two scored blanks in common")
        if result.blanks >= 2:
            code, cause = ("no_variation", f"score the same on each of {result.blanks:,} blanks")
        result.sentence = f"{result.first} and {result.second} {cause}."
        result.not_estimable = Note(code=code, message=result.sentence)
        return result
    mean = float(differences.mean())
    # The variance is the test's own, so that blanks which all differ alike still leave an interval.
    se = float(np.sqrt(differences @ differences)) / result.blanks
    reach = se * float(ndtri(1 - ALPHA / 2))
    result.difference, result.ci_low, result.ci_high = mean, max(mean - reach, -1), min(mean + reach, 1)
    result.p = float(chdtrc(1, (mean / se) ** 2))
    return result


def _sentence(result: Comparison, p: float, corrected: bool) -> str:
    points = 100 * (result.difference or 0)
    better, worse = (result.first, result.second) if points > 0 else (result.second, result.first)
    evidence = p_phrase(p) + (" after correction" if corrected else "")
    verdict = "" if p < ALPHA else ", which may be chance"
    return (
        f"{better} is {abs(points):.1f} points ahead of {worse} on "
        f"{counted(result.blanks, 'shared blank')}{verdict} ({evidence})."
    )
