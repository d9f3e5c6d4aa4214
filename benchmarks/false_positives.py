"""How often each test finds an effect of a language measure, in seeded simulated studies.

python -m benchmarks.false_positives [--runs 1000] [--mixed-runs 200]
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tests.stats.worlds import simulate_answers
from wuglab_stats.analysis.cells import ALPHA, NotEstimable
from wuglab_stats.analysis.comparisons import holm
from wuglab_stats.analysis.formula import parse_formula
from wuglab_stats.analysis.language_test import language_scores, slope_test
from wuglab_stats.analysis.regression import fit
from wuglab_stats.analysis.simulation import World

NO_EFFECT = World(odds_ratio=1, language_sd=0.3, item_sd=1.0, rater_sd=0, models=20)
PUBLISHED = "correct ~ T * I + (1|question)"
MIXED = "correct ~ I + (1|language) + (1|item) + (1|model)"


@dataclass(frozen=True)
class Study:
    label: str
    world: World = NO_EFFECT
    languages: int = 12
    uneven: bool = False


STUDIES = [
    Study("no effect, 12 languages"),
    Study("no effect, 6 languages, 2 models", replace(NO_EFFECT, models=2), languages=6),
    Study("no effect, the better models skip high-I languages", uneven=True),
    Study("odds ratio 1.5 per SD, 12 languages", replace(NO_EFFECT, odds_ratio=1.5)),
    Study("odds ratio 2 per SD, 12 languages", replace(NO_EFFECT, odds_ratio=2)),
]


def simulate(study: Study, rng: np.random.Generator) -> pd.DataFrame:
    """Only I can have an effect: T and E are noise."""
    measure, outcomes = simulate_answers(study.world, (study.languages, 23, 1), 1, rng)
    language, question, model = np.indices(outcomes[0].shape).reshape(3, -1)
    correct = outcomes.ravel().astype(int)
    noise = rng.normal(size=(2, study.languages))
    cells = pd.DataFrame(
        {
            "language": language,
            "question": question,
            "item": language * 23 + question,
            "model": model,
            "prompt": 0,
            "I": measure[0][language],
            "T": noise[0][language],
            "E": noise[1][language],
            "correct": correct,
            "wrong": 1 - correct,
            "pending": 0,
            "chance": np.nan,
        }
    )
    if not study.uneven:
        return cells
    ability = outcomes[0].mean(axis=(0, 1))
    return cells[(cells["I"] < 0) | (ability[model] < np.median(ability))]


def headline_p(cells: pd.DataFrame, measure: str) -> float:
    try:
        return slope_test(language_scores(cells, measure), measure, 1).p
    except NotEstimable:
        return 1


def regression_p(cells: pd.DataFrame, formula: str) -> float:
    try:
        terms = fit(cells, parse_formula(formula, cells.columns)).terms
    except NotEstimable:
        return 1
    return next(term.p for term in terms if term.term == "I")


def share(p_values: list[float]) -> str:
    return f"{np.mean(np.array(p_values) < ALPHA):.1%}" if p_values else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--mixed-runs", type=int, default=200)
    options = parser.parse_args()
    print(f"| study | headline test of I, {options.runs:,} runs | any of I, E and T, corrected ", end="")
    print(f"| published formula, {options.mixed_runs} runs | mixed model, {options.mixed_runs} runs |")
    print("| --- | --- | --- | --- | --- |")
    for seed, study in enumerate(STUDIES):
        rng = np.random.default_rng(seed)
        headline, any_measure, published, mixed = [], [], [], []
        for run in range(options.runs):
            cells = simulate(study, rng)
            headline.append(headline_p(cells, "I"))
            if study is not STUDIES[0]:
                continue
            any_measure.append(min(holm([headline[-1], headline_p(cells, "E"), headline_p(cells, "T")])))
            if run < options.mixed_runs:
                published.append(regression_p(cells, PUBLISHED))
                mixed.append(regression_p(cells, MIXED))
        shares = " | ".join(map(share, (headline, any_measure, published, mixed)))
        print(f"| {study.label} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
