"""What may be claimed about each language measure, with the checks that could overturn it."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from wuglab.languages import language_name
from wuglab_stats.analysis.cells import ALPHA, NotEstimable, answered, records, settle, sum_by
from wuglab_stats.analysis.chance import has_chance
from wuglab_stats.analysis.comparisons import holm
from wuglab_stats.analysis.formula import parse_formula, quoted
from wuglab_stats.analysis.language_test import (
    as_known_or_guessed,
    equivalence,
    language_scores,
    largest_slope,
    slope_test,
)
from wuglab_stats.analysis.regression import left_out, regress
from wuglab_stats.analysis.replication import families
from wuglab_stats.analysis.results import Conclusion, Kind, LanguageScore, Note, Refit, Regression
from wuglab_stats.analysis.wording import listed, measure_label, p_phrase, ratio_phrase

LARGEST_LOG_ODDS = 700  # exp() overflows beyond it


def conclude(cells: pd.DataFrame, kind: Kind, measures: Sequence[str]) -> list[Conclusion]:
    conclusions = [_test(cells, kind, measure) for measure in measures]
    tested = [conclusion for conclusion in conclusions if conclusion.test.p is not None]
    for conclusion, p in zip(tested, holm([conclusion.test.p for conclusion in tested]), strict=True):
        conclusion.p_adjusted = p
        _decide(conclusion, len(tested))
    return conclusions


def mixed_model(
    cells: pd.DataFrame, kind: Kind, predictor: str, units: Sequence[str] = ("language", "item", "model")
) -> Regression:
    """With an intercept for each of `units`, as far as the design repeats them."""
    answers = answered(cells).sum()
    groups = [f"(1|{unit})" for unit in units if 1 < cells[unit].nunique() < answers]
    formula = parse_formula(" + ".join([f"correct ~ {predictor}", *groups]), cells.columns)
    return regress(cells, formula, kind, "mixed_model", "check")


def _test(cells: pd.DataFrame, kind: Kind, measure: str) -> Conclusion:
    summed = sum_by(cells, ["language", "model", "prompt", "copy_correct", "chance", measure])
    result = Conclusion(
        measure=measure,
        kind=kind,
        verdict="not_estimable",
        sentence="",
        test=Refit(term=measure),
        provisional=bool(summed.dropna(subset=[measure])["pending"].any()),
        caveats=list(left_out(summed, [measure])),
    )
    try:
        scores = language_scores(summed, measure)
        sd = scores["value"].std()
        result.test = slope_test(scores, measure, sd)
    except NotEstimable as cause:
        result.test.not_estimable = cause.note
        result.sentence = f"The effect of {measure_label(measure)} is not estimable. {cause.note.message}"
        return result
    result.languages = [LanguageScore(**row) for row in records(scores)]
    result.equivalence = equivalence(scores, result.test.estimate or 0, result.test.se or 0)
    codes = list(scores["language"])
    result.leave_one_language_out = [_without(scores, measure, sd, code, [code]) for code in codes]
    result.leave_one_family_out = [
        _without(scores, measure, sd, *family) for family in families(codes).items()
    ]
    result.where_copying_is_wrong = _where_copying_is_wrong(summed, measure, sd)
    if has_chance(scores):
        result.known_or_guessed = _refit(as_known_or_guessed(scores), measure, sd)
    if result.provisional:
        result.pending_as_correct = _retest(settle(summed, "correct"), measure, sd)
        result.pending_as_wrong = _retest(settle(summed, "wrong"), measure, sd)
        is_high = summed[measure] > scores["value"].mean()
        result.pending_at_lowest = _retest(_settle_apart(summed, ~is_high), measure, sd)
        result.pending_at_highest = _retest(_settle_apart(summed, is_high), measure, sd)
    result.mixed_model = mixed_model(cells, kind, quoted(measure))
    return result


def _settle_apart(cells: pd.DataFrame, correct_where: "pd.Series[bool]") -> pd.DataFrame:
    """Pending answers that go one way in some languages and the other way elsewhere move a slope most."""
    return pd.concat([settle(cells[correct_where], "correct"), settle(cells[~correct_where], "wrong")])


def _without(scores: pd.DataFrame, measure: str, sd: float, label: str, languages: list[str]) -> Refit:
    refit = _refit(scores[~scores["language"].isin(languages)], measure, sd)
    return refit.model_copy(update={"without": label})


def _refit(scores: pd.DataFrame, measure: str, sd: float) -> Refit:
    """Refits keep the whole study's `sd`, so that their estimates can be compared."""
    try:
        return slope_test(scores, measure, sd)
    except NotEstimable as cause:
        return Refit(term=measure, not_estimable=cause.note)


def _retest(cells: pd.DataFrame, measure: str, sd: float) -> Refit:
    try:
        return slope_test(language_scores(cells, measure), measure, sd)
    except NotEstimable as cause:
        return Refit(term=measure, not_estimable=cause.note)


def _where_copying_is_wrong(cells: pd.DataFrame, measure: str, sd: float) -> Refit:
    if cells["copy_correct"].isna().all():
        message = "No key or judgment says where the bare word is right. Add accepted forms to the items."
        return Refit(term=measure, not_estimable=Note(code="no_keys", message=message))
    return _retest(cells[cells["copy_correct"] == 0], measure, sd)


def _decide(result: Conclusion, tested: int) -> None:
    test, bounds = result.test, result.equivalence
    assert test.estimate is not None and test.ci_low is not None and test.ci_high is not None
    assert test.p is not None and result.p_adjusted is not None and bounds is not None
    ratios = [math.exp(min(value, LARGEST_LOG_ODDS)) for value in (test.estimate, test.ci_low, test.ci_high)]
    result.odds_ratio, result.odds_ratio_low, result.odds_ratio_high = ratios
    label, scope = measure_label(result.measure), f"Across {len(result.languages)} languages"
    rivals = [
        (result.pending_at_lowest, "how the pending answers are judged"),
        (result.pending_at_highest, "how the pending answers are judged"),
        (result.known_or_guessed, "how chance is allowed for"),
    ]
    doubts = [doubt for refit, doubt in rivals if refit and not _agrees(refit, test)]
    if result.p_adjusted < ALPHA and not doubts:
        result.verdict = "effect"
        score = "accuracy against chance" if result.known_or_guessed else "accuracy"
        claim = f"{scope}, {score} {'falls' if test.estimate < 0 else 'rises'} with {label}"
        result.caveats[:0] = _dependences(result)
    elif result.p_adjusted < ALPHA:
        result.verdict = "inconclusive"
        claim = f"{scope}, an effect of {label} depends on {doubts[0]}"
    elif bounds.equivalent and all(_within(refit, bounds.margin) for refit, _ in rivals if refit):
        result.verdict = "no_effect"
        claim = f"{scope}, any effect of {label} is smaller than an odds ratio of {bounds.margin} either way"
    else:
        result.verdict = "inconclusive"
        claim = f"{scope}, the data neither show nor rule out an effect of {label}"
    adjusted = f" ({p_phrase(result.p_adjusted)} corrected for {tested} measures)" if tested > 1 else ""
    result.sentence = (
        f"{'Provisional. ' if result.provisional else ''}{claim}: odds ratio per SD {ratio_phrase(*ratios)}, "
        f"t({test.df}) = {test.z:.2f}, {p_phrase(test.p)}{adjusted}."
    )


def _agrees(refit: Refit, test: Refit) -> bool:
    return refit.p is not None and refit.p < ALPHA and (refit.estimate or 0) * (test.estimate or 0) > 0


def _within(refit: Refit, margin: float) -> bool:
    if refit.estimate is None or refit.se is None or refit.df is None:
        return False
    return largest_slope(refit.estimate, refit.se, refit.df) < math.log(margin)


def _dependences(result: Conclusion) -> Iterator[Note]:
    """The parts of the data without which an effect would not have been found."""

    def outcome(refit: Refit) -> str:
        return "not estimable" if refit.p is None else p_phrase(refit.p)

    lost = [refit for refit in result.leave_one_language_out if not _agrees(refit, result.test)]
    if lost:
        which = listed((f"{language_name(str(refit.without))} ({outcome(refit)})" for refit in lost), "or")
        yield Note(
            code="rests_on_one_language",
            message=f"This rests on one language: it is not significant without {which}.",
        )
    members = families([score.language for score in result.languages])
    for refit in result.leave_one_family_out:
        if (size := len(members[str(refit.without)])) > 1 and not _agrees(refit, result.test):
            message = f"It is not shown without the {size} {refit.without} languages ({outcome(refit)})."
            yield Note(code="rests_on_one_family", message=message)
    copying = result.where_copying_is_wrong
    if copying and copying.p is not None and not _agrees(copying, result.test):
        message = f"It is not significant on the blanks where copying the word is wrong ({outcome(copying)})."
        yield Note(code="rests_on_copying", message=message)
