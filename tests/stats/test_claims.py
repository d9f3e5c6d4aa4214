"""The headline test, the comparisons and the intervals: what they claim, and how often they are wrong."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from statsmodels.stats.contingency_tables import mcnemar

from tests.stats.cells import codes, make_cells, set_outcome
from tests.stats.worlds import simulate_answers
from wuglab_stats.analysis.accuracy import accuracy_by
from wuglab_stats.analysis.at_k import sampled_at_k
from wuglab_stats.analysis.comparisons import compare_models
from wuglab_stats.analysis.conclusion import conclude
from wuglab_stats.analysis.language_test import empirical_log_odds, language_scores, slopes
from wuglab_stats.analysis.model_names import model_family, model_size
from wuglab_stats.analysis.power import plan
from wuglab_stats.analysis.report import Facts, build_report
from wuglab_stats.analysis.results import PowerRequest
from wuglab_stats.analysis.simulation import Size, World, headline_p_values

RANKED = {"choice_candidates": 4, "choice_accepted": 1, "choice_rank": 2}


def headline(cells):
    return conclude(cells, "free", ["I"])[0]


def test_the_headline_is_a_regression_on_language_means():
    cells = make_cells(effect=-1)
    means = cells.groupby("language").agg({"I": "first", "correct": "sum", "wrong": "sum"})
    log_odds = np.log((means["correct"] + 0.5) / (means["wrong"] + 0.5))
    expected = stats.linregress(means["I"] / means["I"].std(), log_odds)
    test = headline(cells).test
    assert (test.estimate, test.se, test.p, test.df) == pytest.approx(
        (expected.slope, expected.stderr, expected.pvalue, 6)
    )


def test_the_headline_keeps_its_false_positive_rate_and_has_power():
    def power(odds_ratio):
        request = PowerRequest(languages=[12], blanks=[23], raters=[1], rater_sd=0, odds_ratio=odds_ratio)
        return plan(request).rows[0].power

    assert 0.03 < power(1) <= 0.07
    assert power(2) > 0.95


@pytest.mark.parametrize(
    ("world", "size"),
    [
        (World(models=5), Size(12, 23, 3)),
        (World(models=2, accuracy=0.97, odds_ratio=2), Size(8, 10, 2)),
        (World(models=4, item_sd=4, model_sd=2), Size(20, 15, 1)),
        (World(models=10, item_sd=0, language_sd=0, rater_sd=0, odds_ratio=1.15), Size(6, 30, 1)),
        (World(models=1), Size(30, 1, 3)),
    ],
)
def test_power_is_what_drawing_every_answer_would_give(world, size):
    measure, outcomes = simulate_answers(world, size, 3000, np.random.default_rng(0))
    drawn = slopes(measure, empirical_log_odds(outcomes.mean(axis=(2, 3)), size.blanks * world.models))[2]
    (summed,) = headline_p_values(world, [size], 3000, seed=0)
    assert np.mean(summed < 0.05) == pytest.approx(np.mean(drawn < 0.05), abs=0.035)


@pytest.mark.parametrize("seed", [0, 2])
def test_an_item_sd_that_runs_away_near_the_ceiling_is_flagged_and_plans_no_study(seed):
    cells, rng = make_cells(languages=6, questions=50, models=2), np.random.default_rng(seed)
    correct = rng.binomial(1, expit(3 + rng.normal(0, 1, 300)[cells["item"]]))
    cells = cells.assign(correct=correct, wrong=1 - correct)

    check = headline(cells).mixed_model
    assert check.not_estimable or "small_groups" in codes(check.flags)
    assumed = plan(PowerRequest(runs=100), cells).assumptions
    assert (assumed["accuracy"], assumed["item_sd"]) == pytest.approx((correct.mean(), 1), abs=0.02)


def test_a_language_gains_nothing_from_meeting_only_the_better_model():
    cells = make_cells(languages=3, questions=1, models=2)
    cells = cells.assign(correct=[20, 80] * 3, wrong=[80, 20] * 3).drop(index=0)
    assert language_scores(cells, "I")["accuracy"].std() == pytest.approx(0, abs=1e-9)


def test_languages_that_share_no_model_are_not_compared():
    cells = make_cells(models=2)
    assert (
        headline(cells[(cells["model"] == "m0") == (cells["I"] > 0)]).test.not_estimable.code == "confounded"
    )


def test_no_effect_is_claimed_only_where_the_data_could_have_shown_one():
    assert headline(make_cells(12, 60, 4, samples=3, language_sd=0.05)).verdict == "no_effect"
    assert headline(make_cells(4, 6, 2)).verdict == "inconclusive"
    ceiling = make_cells(6, 12, 1).assign(correct=1, wrong=0)
    assert headline(set_outcome(ceiling, ceiling["item"] == 0, "wrong")).verdict == "inconclusive"


def test_an_effect_that_pending_answers_could_undo_is_not_claimed():
    cells = make_cells(12, 40, effect=-0.8, language_sd=0.1)
    assert headline(cells).verdict == "effect"
    result = headline(
        set_outcome(cells, (cells["I"] > cells["I"].median()) & (cells["item"] % 3 > 0), "pending")
    )
    assert result.test.p < 0.05
    assert (result.verdict, result.provisional) == ("inconclusive", True)


def test_an_effect_that_comes_from_copying_is_exposed():
    cells = make_cells(12, 40, language_sd=0.1, seed=1)
    copyable = (cells["item"] % 40) / 40 < 0.9 * cells["I"].rank(pct=True)
    result = headline(set_outcome(cells, copyable, "correct").assign(copy_correct=1.0 * copyable))
    assert result.verdict == "effect"
    assert "rests_on_copying" in codes(result.caveats)


def test_languages_judged_in_different_ways_are_named_beside_the_headline():
    cells = make_cells()
    assert "verdict_sources_differ" not in codes(build_report(cells, Facts("s")).conclusions[0].caveats)
    cells.loc[cells["language"] == "fi", ["by_people", "by_key"]] = [0, 1]
    assert "verdict_sources_differ" in codes(build_report(cells, Facts("s")).conclusions[0].caveats)


def test_choices_are_never_pooled_with_free_answers():
    free, choice = (
        make_cells(seed=1),
        make_cells(seed=1, effect=1).assign(kind="choice", prompt="choice", chance=0.25, **RANKED),
    )
    alone, both = (
        build_report(free, Facts("s")),
        build_report(pd.concat([choice, free], ignore_index=True), Facts("s")),
    )
    for name in (
        "totals",
        "accuracy_by_language",
        "accuracy_by_model",
        "regressions",
        "conclusions",
        "comparisons",
    ):
        assert [row for row in getattr(both, name) if row.kind == "free"] == getattr(alone, name)
    assert {(row.kind, row.chance) for row in both.accuracy} == {("free", None), ("choice", 0.25)}
    assert len({regression.name for regression in both.regressions}) == 6


def test_repeating_the_same_answers_narrows_no_interval_and_lowers_no_p():
    once = make_cells(languages=1, questions=23, models=3)
    repeated = once.assign(correct=50 * once["correct"], wrong=50 * once["wrong"])
    for single, many in zip(accuracy_by(once, ["model"]), accuracy_by(repeated, ["model"]), strict=True):
        wilson = stats.binomtest(single.correct, single.n).proportion_ci(method="wilson")
        assert (single.ci_low, single.ci_high) == pytest.approx(wilson)
        assert (many.ci_low, many.ci_high) == pytest.approx(wilson)
    assert compare_models(once, "free") == compare_models(repeated, "free")


def test_intervals_cover_the_truth_when_samples_cluster():
    rng = np.random.default_rng(0)
    cells = make_cells(languages=1, questions=23, models=1000)
    correct = rng.binomial(10, rng.beta(1.4, 0.6, len(cells)))
    rows = accuracy_by(cells.assign(correct=correct, wrong=10 - correct), ["model"])
    assert 0.93 <= np.mean([row.ci_low <= 0.7 <= row.ci_high for row in rows]) <= 0.98


def test_comparisons_are_mcnemars_test_corrected_by_holm():
    cells = make_cells(models=3)
    outcomes = cells.pivot(index="item", columns="model", values="correct")
    pairs = compare_models(cells, "free")
    for pair in pairs:
        table = pd.crosstab(outcomes[pair.first], outcomes[pair.second])
        assert pair.p == pytest.approx(mcnemar(table, exact=False, correction=False).pvalue)
    strongest = min(pairs, key=lambda pair: pair.p)
    assert strongest.p_adjusted == pytest.approx(3 * strongest.p)


def test_accuracy_at_k_is_the_chance_of_a_correct_form_among_k_samples():
    cells = make_cells(1, 2, 1).assign(correct=[1, 0], wrong=[3, 3], pending=[0, 1])
    rows = sampled_at_k(cells)
    assert [(row.k, row.accuracy, row.bound_high) for row in rows] == [
        (k, k / 8, k / 4) for k in (1, 2, 3, 4)
    ]


@pytest.mark.parametrize(
    ("name", "family", "parameters"),
    [
        ("local/HuggingFaceTB/SmolLM2-135M-Instruct", "smollm", 135e6),
        ("ollama/qwen2.5:0.5b", "qwen", 0.5e9),
        ("lab/Meta-Llama-3.1-70B-Instruct-4bit", "llama", 70e9),
        ("lab/Qwen3-30B-A3B", "qwen", 30e9),
        ("openai/gpt-4o-mini", "gpt", None),
    ],
)
def test_a_models_name_gives_its_family_and_size(name, family, parameters):
    assert model_family(name) == family
    assert model_size(name) == (parameters and pytest.approx(np.log10(parameters)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_any_small_study_gives_a_report_of_finite_numbers(seed):
    rng = np.random.default_rng(seed)
    cells = make_cells(*rng.integers(1, [8, 6, 4, 3]), effect=rng.choice([0, 3]), seed=seed)
    for outcome in ("pending", "correct", "wrong"):
        cells = set_outcome(cells, rng.random(len(cells)) < rng.choice([0, 0, 0.3, 0.9]), outcome)
    cells = cells.sample(frac=rng.choice([0.5, 1]), random_state=seed)
    cells["I"] = cells["I"].round() if seed % 2 else cells["I"].where(cells["language"] != "de")
    json.dumps(build_report(cells, Facts("s")).model_dump(), allow_nan=False)
