"""A coefficient with its interval, its odds ratio and a sentence that says what it means."""

import numpy as np
from scipy.special import expit, ndtr, ndtri

from wuglab.languages import language_name
from wuglab_stats.analysis.cells import ALPHA
from wuglab_stats.analysis.design import Column, Design, Part
from wuglab_stats.analysis.results import Term
from wuglab_stats.analysis.wording import listed, p_phrase, ratio_phrase, ratio_text

Z = float(ndtri(1 - ALPHA / 2))


def describe_term(design: Design, column: Column, beta: float, se: float) -> Term:
    low, high, p = beta - Z * se, beta + Z * se, 2 * ndtr(-abs(beta / se))
    ratios = np.exp([beta, low, high])
    if column.parts:
        sentence = (
            f"{_effect(design, column)} {ratio_phrase(*ratios)}{_conditions(design, column)}, {p_phrase(p)}."
        )
        sentence += " The data leave its direction open." if p >= ALPHA else ""
    elif design.offset is None:
        sentence = f"A typical answer is correct {expit(beta):.0%} of the time{_conditions(design, column)}."
    else:
        odds = f"{ratio_text(ratios[0])} times the odds of a guess"
        sentence = f"A typical choice has {odds}{_conditions(design, column)}."
    return Term(
        term=column.name,
        estimate=beta,
        se=se,
        z=beta / se,
        p=p,
        ci_low=low,
        ci_high=high,
        odds_ratio=ratios[0],
        odds_ratio_low=ratios[1],
        odds_ratio_high=ratios[2],
        sentence=sentence,
    )


def _effect(design: Design, column: Column) -> str:
    changes = [part for part in column.parts if part.level is None or part.base is not None]
    where = listed(_level(part, part.level) for part in column.parts if part not in changes)
    if not changes:
        are = "are" if design.offset is None else "are those of a guess times"
        return f"For {where}, the odds of a correct answer {are if design.fixed[0].parts else 'differ by'}"
    *others, last = changes
    modified = ":".join(f"{part.variable}{part.level or ''}" for part in others)
    target = f"the odds ratio of {modified}" if others else "the odds of a correct answer"
    if last.level is None:
        change = f"one SD ({design.scales[str(last.variable)].sd:.3g}) more of {last.variable}"
    else:
        change = f"{_level(last, last.level)} in place of {_level(last, last.base)}"
    sentence = (f"for {where}, " if where else "") + f"{change} multiplies {target} by"
    return sentence[0].upper() + sentence[1:]


def _conditions(design: Design, column: Column) -> str:
    """A coefficient holds at the reference point of the variables that it interacts with."""
    own = {part.variable for part in column.parts}
    others = dict.fromkeys(
        f"average {part.variable}" if part.level is None else _level(part, part.base)
        for wider in design.fixed
        if own < {part.variable for part in wider.parts}
        for part in wider.parts
        if part.variable not in own and (part.level is None or part.base is not None)
    )
    return f" at {listed(others)}" if others else ""


def _level(part: Part, level: str | None) -> str:
    return (
        language_name(level)
        if level and part.variable.column == "language"
        else f"{part.variable.column} {level}"
    )
