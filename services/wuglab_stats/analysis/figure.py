"""The data of the three-panel figure: outcomes against I, E and T, each with a fitted curve."""

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit

from wuglab_stats.analysis.cells import ALPHA, NotEstimable, answered, records, sum_by
from wuglab_stats.analysis.chance import has_chance, leads, typical_guess
from wuglab_stats.analysis.formula import parse_formula
from wuglab_stats.analysis.language_test import empirical_log_odds
from wuglab_stats.analysis.regression import fit
from wuglab_stats.analysis.results import CurvePoint, FigurePoint, Kind, Panel
from wuglab_stats.analysis.wording import measure_label

CURVE_POINTS = 41


def panel(cells: pd.DataFrame, kind: Kind, measure: str) -> Panel:
    """Choices are shown as if every blank had the same chance, or guessing alone would draw a slope."""
    summed = sum_by(cells, ["language", measure, "chance"])
    decided = summed[summed[measure].notna() & (answered(summed) > 0)]
    shown = sum_by(decided, ["language", measure])
    guess = 0.0
    if has_chance(decided):
        guess = typical_guess(decided)
        n = answered(shown)
        log_odds = empirical_log_odds(shown["correct"].to_numpy(float) / n, n)
        shown["at_common_chance"] = expit(guess + leads(decided, ["language", measure], log_odds))
    points = [FigurePoint(x=row[measure], **row) for row in records(shown)]
    result = Panel(measure=measure, label=measure_label(measure), kind=kind, points=points, curve=[])
    try:
        fitted = fit(summed, parse_formula(f"correct ~ {measure} + (1|language)", summed.columns))
    except NotEstimable as cause:
        result.not_estimable = cause.note
        return result
    x = np.linspace(shown[measure].min(), shown[measure].max(), CURVE_POINTS)
    scale = fitted.design.scales[measure]
    matrix = np.column_stack([np.ones_like(x), (x - scale.mean) / scale.sd])
    log_odds = guess + matrix @ fitted.estimates.beta
    # The band counts languages, not answers, as the headline test does.
    quantile = stdtrit(max(shown["language"].nunique() - 2, 1), 1 - ALPHA / 2)
    reach = quantile * np.sqrt(((matrix @ fitted.estimates.vcov) * matrix).sum(axis=1))
    rows = zip(x, expit(log_odds), expit(log_odds - reach), expit(log_odds + reach), strict=True)
    result.curve = [CurvePoint(x=value, y=y, low=low, high=high) for value, y, low, high in rows]
    return result
