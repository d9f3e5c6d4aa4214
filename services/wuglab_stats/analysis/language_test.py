"""The headline test: a regression of each language's log odds on a measure, a language a data point.

A measure varies only between languages, so more models, items or samples sharpen each language's
score but add no degrees of freedom.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from wuglab_stats.analysis.cells import ALPHA, Floats, NotEstimable, answered, group_codes, scored, sum_by
from wuglab_stats.analysis.chance import LEAST_CHANCE, leads
from wuglab_stats.analysis.diagnostics import FEWEST_LANGUAGES, require_languages
from wuglab_stats.analysis.regression import complete
from wuglab_stats.analysis.results import Equivalence, Refit

# An odds ratio of 1.5 for one SD moves an accuracy of 70% by about 8 points.
EQUIVALENCE_MARGIN = 1.5


def language_scores(cells: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each language: its `value` of the measure, `n` answers, `accuracy`, `chance` and `log_odds`.

    The log odds of choices are their lead over a guess.
    """
    summed = scored(sum_by(complete(cells, [measure]), ["language", "model", "prompt", "chance", measure]))
    summed = summed.rename(columns={measure: "value"}).assign(n=summed["correct"] + summed["wrong"])
    totals = summed.assign(
        value=summed["value"] * summed["n"],
        chance=summed["chance"] * summed["n"],
        accuracy=summed["correct"] - _advantage(summed),
    )
    means = ["value", "chance", "accuracy"]
    scores = sum_by(totals, ["language"], ["n", *means])
    scores[means] = scores[means].div(scores["n"], axis=0)
    accuracy = scores["accuracy"].to_numpy(float).clip(0, 1)
    log_odds = empirical_log_odds(accuracy, scores["n"].to_numpy(float))
    return scores.assign(accuracy=accuracy, log_odds=leads(summed, ["language"], log_odds))


def as_known_or_guessed(scores: pd.DataFrame) -> pd.DataFrame:
    """Allows for chance the other way: a model knows some blanks, and guesses the rest.

    Each language gets the accuracy that its share of known blanks would give at the languages' mean chance.
    """
    unknown = (1 - scores["accuracy"]) / (1 - scores["chance"]).clip(lower=LEAST_CHANCE)
    accuracy = (1 - unknown * (1 - scores["chance"].mean())).to_numpy(float).clip(0, 1)
    return scores.assign(log_odds=empirical_log_odds(accuracy, scores["n"].to_numpy(float)))


def _advantage(summed: pd.DataFrame) -> Floats:
    """The correct answers that each row owes to its model and prompt, by an additive fit.

    Without this, a language that only the better models answered would look easy.
    """
    n = answered(summed)
    languages = _indicators(summed, ["language"])
    systems = _indicators(summed, ["model", "prompt"])
    matrix = np.hstack([languages, systems[:, 1:]])
    normal = matrix.T @ (matrix * n[:, None])
    if np.linalg.matrix_rank(normal) < len(normal):
        raise NotEstimable(
            "confounded",
            "Some languages share no model and prompt with the rest, so they cannot be compared.",
        )
    effects = np.linalg.solve(normal, matrix.T @ summed["correct"].to_numpy(float))
    of_system: Floats = systems[:, 1:] @ effects[languages.shape[1] :]
    advantage: Floats = n * (of_system - np.average(of_system, weights=n))
    return advantage


def _indicators(cells: pd.DataFrame, by: list[str]) -> Floats:
    codes, size = group_codes(cells, by)
    return np.eye(size)[codes]


def empirical_log_odds(accuracy: Floats, n: Floats | float) -> Floats:
    """Half an answer is added to each side, which keeps 0% and 100% finite (Haldane 1956)."""
    odds: Floats = (accuracy * n + 0.5) / ((1 - accuracy) * n + 0.5)
    return np.log(odds)


def slopes(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Least-squares slopes along the last axis, with their standard errors and two-sided p-values."""
    x, y = x - x.mean(axis=-1, keepdims=True), y - y.mean(axis=-1, keepdims=True)
    df = x.shape[-1] - 2
    spread = (x**2).sum(axis=-1)
    slope = (x * y).sum(axis=-1) / spread
    se = np.sqrt(((y - slope[..., None] * x) ** 2).sum(axis=-1) / df / spread)
    with np.errstate(divide="ignore", invalid="ignore"):
        return slope, se, 2 * stdtr(df, -np.abs(slope / se))


def slope_test(scores: pd.DataFrame, measure: str, sd: float) -> Refit:
    """The change in log odds for a step of `sd` in the measure."""
    require_languages(len(scores), FEWEST_LANGUAGES, measure)
    x = scores["value"].to_numpy(float)
    if np.ptp(x) <= 1e-9 * np.abs(x).max():
        raise NotEstimable("constant_predictor", f"{measure} is the same for every language.")
    slope, se, p = map(float, slopes(x / sd, scores["log_odds"].to_numpy(float)))
    if se < 1e-9 or np.ptp(scores["accuracy"] - scores["chance"].fillna(0)) < 1e-9:
        raise NotEstimable("no_variation", "The languages' scores have no scatter to measure uncertainty by.")
    df = len(scores) - 2
    reach = se * stdtrit(df, 1 - ALPHA / 2)
    return Refit(
        term=measure,
        estimate=slope,
        se=se,
        z=slope / se,
        df=df,
        p=p,
        ci_low=slope - reach,
        ci_high=slope + reach,
    )


def equivalence(scores: pd.DataFrame, slope: float, se: float) -> Equivalence:
    """Two one-sided tests (Schuirmann 1987), for a slope per SD of these languages' values.

    Scores near a ceiling agree closely and say little, so the standard error is never taken to be
    smaller than sampling alone would make it.
    """
    correct = scores["accuracy"] * scores["n"]
    sampling = (1 / (correct + 0.5) + 1 / (scores["n"] - correct + 0.5)).mean()
    se = max(se, np.sqrt(sampling / (len(scores) - 1)))
    df = len(scores) - 2
    p = stdtr(df, (abs(slope) - np.log(EQUIVALENCE_MARGIN)) / se)
    smallest = np.exp(largest_slope(slope, se, df))
    return Equivalence(margin=EQUIVALENCE_MARGIN, p=p, equivalent=p < ALPHA, smallest_margin=smallest)


def largest_slope(slope: float, se: float, df: float) -> float:
    """In size, of those that two one-sided tests do not rule out."""
    return float(abs(slope) + se * stdtrit(df, 1 - ALPHA))
