"""The analysis of Dang, Raviv and Galke (2024), and the checks that show what it rests on."""

from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd
from scipy.special import chdtrc
from statsmodels.stats.weightstats import ttest_ind

from wuglab.languages import language_family, language_name
from wuglab_stats.analysis.cells import ALPHA, NotEstimable, scored, sum_by
from wuglab_stats.analysis.formula import Formula, parse_formula, quoted
from wuglab_stats.analysis.regression import LARGEST_IN_A_REPORT, complete, fit, regress
from wuglab_stats.analysis.results import Kind, Note, RandomEffectTest, Refit, Regression, TTest
from wuglab_stats.analysis.wording import listed, p_phrase

PUBLISHED = {"i_complexity": "I", "e_complexity": "E"}
JOINT = "correct ~ T * I + T * E + (1|question)"
FURTHER_RANDOM_EFFECTS = ("model", "rater", "language")
MOST_REFITTED_ROWS = 2_000_000


def replicate(cells: pd.DataFrame, kind: Kind, measures: Sequence[str]) -> list[Regression]:
    others = [measure for measure in measures if measure not in ("T", "E", "I")]
    results = [_published(cells, kind, name, measure, others) for name, measure in PUBLISHED.items()]
    return [*results, regress(cells, parse_formula(JOINT, cells.columns), kind, "joint", "replication")]


def families(languages: Sequence[str]) -> dict[str, list[str]]:
    """The members of each family. A language with no family on record stands for itself."""
    members: dict[str, list[str]] = {}
    for language in languages:
        members.setdefault(language_family(language) or language_name(language), []).append(language)
    return dict(sorted(members.items()))


def _formula(cells: pd.DataFrame, measure: str) -> Formula:
    return parse_formula(f"correct ~ T * {quoted(measure)} + (1|question)", cells.columns)


def _published(cells: pd.DataFrame, kind: Kind, name: str, measure: str, others: list[str]) -> Regression:
    formula = _formula(cells, measure)
    result = regress(cells, formula, kind, name, "replication")
    if result.not_estimable:
        return result
    result.added_random_effects = [_test_added(cells, formula, group) for group in FURTHER_RANDOM_EFFECTS]
    if measure == "I":
        result.other_measures = [_refit(cells, _formula(cells, other), other) for other in others]
    summed = sum_by(cells, ["language", "chance", *formula.columns])
    largest = MOST_REFITTED_ROWS // len(result.languages)

    @cache  # many a family has one language
    def refit_without(*languages: str) -> Refit:
        return _refit(summed[~summed["language"].isin(languages)], formula, measure, largest)

    def without(label: str, languages: list[str]) -> Refit:
        return refit_without(*languages).model_copy(update={"without": label})

    result.leave_one_language_out = [without(code, [code]) for code in result.languages]
    result.leave_one_family_out = [without(*family) for family in families(result.languages).items()]
    result.flags += _fragility(result, measure)
    return result


def _refit(
    cells: pd.DataFrame,
    formula: Formula,
    name: str,
    largest: int = LARGEST_IN_A_REPORT,
) -> Refit:
    try:
        fitted = fit(cells, formula, largest)
    except NotEstimable as cause:
        return Refit(term=name, not_estimable=cause.note)
    # A refit has no room for flags, and a singular one still estimates its fixed effects.
    if doubts := [flag for flag in fitted.flags if flag.code != "singular"]:
        return Refit(term=name, not_estimable=doubts[0])
    term = next(term for term in fitted.terms if term.term == name)
    return Refit(**term.model_dump())


def _test_added(cells: pd.DataFrame, formula: Formula, group: str) -> RandomEffectTest:
    """The p-value is that of R's anova(), which is conservative for a variance."""
    wider = parse_formula(f"{formula.text} + (1|{group})", cells.columns)
    try:
        same_answers = complete(cells, [group])
        gain = fit(same_answers, wider, LARGEST_IN_A_REPORT).estimates.loglik
        gain -= fit(same_answers, formula).estimates.loglik
    except NotEstimable as cause:
        return RandomEffectTest(added=group, not_estimable=cause.note)
    chisq = max(0.0, round(2 * gain, 6))
    return RandomEffectTest(added=group, chisq=chisq, p=chdtrc(1, chisq))


def _fragility(result: Regression, measure: str) -> Iterator[Note]:
    if next(term for term in result.terms if term.term == measure).p >= ALPHA:
        return
    lost = [
        f"{language_name(refit.without)} ({p_phrase(refit.p)})"
        for refit in result.leave_one_language_out
        if refit.without and refit.p is not None and refit.p >= ALPHA
    ]
    if lost:
        which = listed(lost, "or")
        yield Note(
            code="rests_on_one_language",
            message=f"The effect of {measure} is not significant without {which}.",
        )


def pooled_t_test(cells: pd.DataFrame) -> TTest:
    """Student's test on the 0 and 1 outcomes of exactly two models."""
    try:
        totals = sum_by(scored(cells), ["model"])
        if len(totals) != 2:
            raise NotEstimable(
                "not_two_models", f"The t-test needs exactly two models; there are {len(totals)}."
            )
        if not (totals["correct"] * totals["wrong"]).any():
            raise NotEstimable("separation", "One model is always right and the other always wrong.")
    except NotEstimable as cause:
        return TTest(not_estimable=cause.note)
    weights = totals[["correct", "wrong"]].to_numpy(float)
    t, p, df = ttest_ind([1, 0], [1, 0], usevar="pooled", weights=tuple(weights))
    first, second = totals["model"]
    return TTest(first=first, second=second, t=t, df=round(df), p=p)
