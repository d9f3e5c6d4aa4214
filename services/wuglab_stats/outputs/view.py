"""The parts of a report that pages, tables and figures show together."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from wuglab_stats.analysis.results import (
    Accuracy,
    AccuracyViews,
    Conclusion,
    ErrorCounts,
    Kind,
    Note,
    Refit,
    Report,
)
from wuglab_stats.outputs.labels import ERRORS, Names

GROUPINGS = ("language", "model", "prompt", "phenomenon")
FOREST_ENDS = (2, 4, 5, 10, 20, 100)
MOST_MODELS_ACROSS = 3  # as many as fit beside the languages on a phone
VERDICT_CAVEATS = ("unfinished", "pending", "missing", "model_labelled_key", "model_rater", "choice")
ITEM_CAVEATS = ("draft_items", "model_labelled_items")


class HasKind(Protocol):
    @property
    def kind(self) -> Kind: ...


Result = TypeVar("Result", bound=HasKind)


@dataclass(frozen=True, slots=True)
class Heading:
    """A row or column of the heat map, with the filters that select its answers."""

    label: str
    filters: dict[str, str]


@dataclass(frozen=True, slots=True)
class HeatMap:
    rows: list[Heading]
    columns: list[Heading]
    cells: list[list[Accuracy | None]]


def of_kind(results: Iterable[Result], kind: Kind) -> list[Result]:
    return [result for result in results if result.kind == kind]


def filters_of(row: Accuracy | Mapping[str, Any]) -> dict[str, str]:
    """What selects the answers that a row counts."""
    return {name: value for name, value in dict(row).items() if name in GROUPINGS and value is not None}


def filter_choices(views: AccuracyViews, names: Names) -> dict[str, list[tuple[str, str]]]:
    """For each filter of the drill-down, its values with their labels."""
    return {
        "language": sorted(names.languages.items(), key=lambda each: each[1]),
        "model": sorted(names.models.items()),
        "prompt": sorted({(str(row.prompt),) * 2 for row in views.accuracy_by_prompt}),
        "phenomenon": sorted({(str(row.phenomenon),) * 2 for row in views.accuracy_by_phenomenon}),
        "error_type": list(ERRORS.items()),
    }


def heat_map(accuracy: Sequence[Accuracy], margins: Sequence[Accuracy], names: Names) -> HeatMap:
    """Languages against models, each followed by "All" where it has several. `margins` holds those sums.

    Models have the longer names, so they go down the side unless they are few.
    """
    codes = sorted({str(row.language) for row in accuracy}, key=names.language)
    languages = [Heading(names.language(code), {"language": code}) for code in codes]
    systems = [
        Heading(names.model(model, prompt), {"model": model, "prompt": prompt})
        for model, prompt in sorted({(str(row.model), str(row.prompt)) for row in accuracy})
    ]
    found = {frozenset(filters_of(row).items()): row for row in [*accuracy, *margins]}
    prompts = {str(row.prompt) for row in accuracy}
    if len(prompts) == 1:  # a model's sum is then also that of its one prompt
        found |= {
            frozenset([*filters_of(row).items(), ("prompt", min(prompts))]): row
            for row in margins
            if row.model
        }
    everything = [Heading("All", {})]
    few_models = len(systems) <= MOST_MODELS_ACROSS
    languages += everything if len(languages) > 1 and len(prompts) == 1 else []
    systems += everything if len(systems) > 1 else []
    rows, columns = (languages, systems) if few_models else (systems, languages)
    cells = [[found.get(frozenset((row.filters | each.filters).items())) for each in columns] for row in rows]
    return HeatMap(rows, columns, cells)


def checks(conclusion: Conclusion, names: Names) -> Iterator[tuple[str, Refit]]:
    """The headline test and each refit that could overturn it, under a label."""
    yield "All languages", conclusion.test
    for refit in sorted(conclusion.leave_one_language_out, key=lambda refit: names.language(refit.without)):
        yield f"Without {names.language(refit.without)}", refit
    alone = {refit.estimate for refit in conclusion.leave_one_language_out} - {None}
    for refit in conclusion.leave_one_family_out:
        if refit.estimate not in alone:
            yield f"Without the {refit.without} family", refit
    further = {
        "Where copying the word is wrong": conclusion.where_copying_is_wrong,
        "If each blank is known or guessed": conclusion.known_or_guessed,
        "Pending answers all correct": conclusion.pending_as_correct,
        "Pending answers all wrong": conclusion.pending_as_wrong,
        "Pending answers at their lowest effect": conclusion.pending_at_lowest,
        "Pending answers at their highest effect": conclusion.pending_at_highest,
    }
    yield from ((label, check) for label, check in further.items() if check)
    if model := conclusion.mixed_model:
        flags = "".join(
            f" ({flag.code.replace('_', ' ')})" for flag in model.flags if flag.code != "left_out"
        )
        fitted = model.terms[-1].model_dump() if model.terms else {"term": conclusion.measure}
        yield f"Mixed model{flags}", Refit(**fitted, not_estimable=model.not_estimable)


def rests_on(note: Note) -> bool:
    """Whether a note is about one conclusion alone, and so must name it wherever it stands apart."""
    return note.code.startswith("rests_on")


def shared_notes(lists: Sequence[Sequence[Note]]) -> list[Note]:
    """The notes that every list has, which then need saying only once."""
    return [note for note in lists[0] if all(note in other for other in lists)] if lists else []


def messages(notes: Iterable[Note]) -> list[str]:
    return list(dict.fromkeys(note.message for note in notes))


def scoring_notes(report: AccuracyViews, kind: Kind, *, travelling: bool = True) -> list[str]:
    """What goes with a count of one kind's verdicts. A file that travels alone also tells of the items."""
    (total,) = of_kind(report.totals, kind)
    holds = {"choice": kind == "choice", "pending": total.pending, "missing": total.missing}
    wanted = [code for code in VERDICT_CAVEATS if holds.get(code, True)]
    notes = [
        note for note in report.caveats if note.code in wanted or (travelling and note.code in ITEM_CAVEATS)
    ]
    if len(report.totals) > 1 and any(note.code != "choice" for note in notes):
        return [*messages(notes), "These counts are of free answers and choices together."]
    return messages(notes)


def other_notes(report: Report) -> list[str]:
    """The report's caveats that stand beside no count of verdicts and no tested conclusion."""
    said = {note.code for each in report.conclusions if each.languages for note in each.caveats}
    return messages(note for note in report.caveats if note.code not in (*said, *VERDICT_CAVEATS))


def file_name(name: str, kind: Kind, totals: Sequence[Accuracy]) -> str:
    return f"{name}-choice" if kind == "choice" and len(totals) > 1 else name


def error_types(errors: Sequence[ErrorCounts]) -> list[str]:
    return [name for name in ERRORS if any(name in each.counts for each in errors)]


def errors_by(
    errors: Iterable[ErrorCounts], key: str, name_of: Callable[[str], str]
) -> dict[str, Counter[str]]:
    """The wrong answers of each language or model, by type."""
    summed: dict[str, Counter[str]] = defaultdict(Counter)
    for each in errors:
        summed[getattr(each, key)].update(each.counts)
    return {value: summed[value] for value in sorted(summed, key=name_of)}


def forest_reach(limits: Iterable[float | None]) -> float:
    """The round odds ratio at which an axis must end to show these log odds, or as far as is legible."""
    widest = max((abs(limit) for limit in limits if limit is not None), default=0)
    return next((ratio for ratio in FOREST_ENDS if math.log(ratio) >= widest), FOREST_ENDS[-1])


def figure_names(report: Report, kind: Kind) -> list[str]:
    """The figures that have something to show."""
    drawable = {
        "measures": any(panel.points for panel in of_kind(report.figure, kind)),
        "accuracy": any(row.n for row in of_kind(report.accuracy, kind)),
        "forest": any(each.languages for each in of_kind(report.conclusions, kind)),
        "errors": any(name != "untyped" for name in error_types(of_kind(report.error_types, kind))),
    }
    return [name for name, has_data in drawable.items() if has_data]
