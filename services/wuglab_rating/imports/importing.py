"""Stores a ratings table, all or nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from sqlalchemy import Connection, func, select

from wuglab.answers import Status
from wuglab.db.sql import fetch_packed
from wuglab.errors import InvalidInput, RowProblem
from wuglab.forms import normalise
from wuglab.rating import UNDECIDED, Completion, Judgment, Unit, binarise
from wuglab.schema.items import entries
from wuglab.schema.jobs import arms
from wuglab.schema.rating import judgments
from wuglab.schema.studies import answers
from wuglab.store.judgments import save_judgments, stored_completions
from wuglab.store.marks import mark_answer
from wuglab.store.plans import note_in_plan
from wuglab.store.raters import open_raters
from wuglab.store.studies import Study, note_change, open_study
from wuglab.store.votes import OF_ONE_ANSWER
from wuglab.tables import refuse_rows
from wuglab_rating.imports import cells
from wuglab_rating.imports.answers import (
    Created,
    Stored,
    create_answers,
    find_answers,
    is_imported,
    save_predictors,
)
from wuglab_rating.imports.table import Rated, RatingsTable
from wuglab_rating.shapes import Imported

_Said = tuple[int, list[Stored], Judgment]  # a row's number, its answers and what it says of them


def import_ratings(conn: Connection, name: str, table: RatingsTable) -> Imported:
    study = open_study(conn, name)
    study.refuse_if_frozen()
    if table.predictors:
        note_in_plan(conn, study.id, has_predictors=True)
    created = create_answers(conn, study, table) if is_imported(conn, study) else Created()
    rated = list(zip(table.rows, find_answers(conn, study, table), strict=True))
    rater_ids = open_raters(conn, {row.rater for row in table.rows if row.rater})
    notices = list(table.notices)

    revised, varying = save_predictors(conn, rated) if table.predictors else (0, [])
    if varying:
        notices.append(
            f"Predictors belong to an answer, and these differ between its raters: {', '.join(varying)}. "
            "Numbers were averaged, and texts joined."
        )
    undecidable = _mark_unclear(conn, study, table.name, rated, rater_ids)
    if undecidable:
        notices.append(
            f"These rate an answer that is missing, unclear or no form at all, which no rating decides: "
            f"{cells.listed_rows(undecidable)}. For an unclear one, give the form in a column named answer."
        )
    own_forms = [
        Completion(found[0].item_id, found[0].position, rater_ids[row.rater], row.completion, form)
        for row, found in rated
        if (form := normalise(row.completion, row.slot.language))
    ]
    given = _Judgments(conn, study, table.name, created)
    for row, found in rated:
        if row.has_opinion:
            given.add(row, found, rater_ids[row.rater])
    saved = save_judgments(conn, study, given.resolve(own_forms), own_forms)
    if any(created) or revised:
        note_change(conn, study.scope)
    return Imported(
        study=study.name,
        rows=len(table.rows),
        new_answers=len(created.added),
        predictors=table.predictors,
        notices=notices + given.notices,
        **saved._asdict(),
    )


def _mark_unclear(
    conn: Connection,
    study: Study,
    source: str,
    rated: Sequence[tuple[Rated, list[Stored]]],
    rater_ids: dict[str, int],
) -> list[int]:
    """A row that gives the form of an unclear response marks it. Returns the rows that can decide nothing."""
    undecidable, problems = [], []
    for row, (answer, *_) in rated:
        if answer.status == Status.UNCLEAR and row.answer and row.rater:
            try:
                mark_answer(conn, study, answer.job_id, answer.position, rater_ids[row.rater], row.answer)
            except InvalidInput as error:
                problems.append(RowProblem(row.row, str(error)))
        elif answer.status != Status.ANSWERED and row.has_opinion:
            undecidable.append(row.row)
    refuse_rows(source, problems)
    return undecidable


class _Judgments:
    """Turns rows into judgments: of the form where the row names it, and otherwise of its one answer."""

    def __init__(self, conn: Connection, study: Study, source: str, created: Created) -> None:
        self.conn, self.study, self.source, self.created = conn, study, source, created
        self.notices: list[str] = []
        self._rows: defaultdict[tuple[Unit, int], list[_Said]] = defaultdict(list)
        own = select(*judgments.c["job_id", "position", "rater_id", "form"])
        own = own.where(judgments.c.study_id == study.id, OF_ONE_ANSWER)
        self._judged_singly = {tuple(answer): form for *answer, form in conn.execute(own)}
        of_forms = select(*judgments.c["item_id", "position", "form", "rater_id", "correct"]).where(
            judgments.c.study_id == study.id, judgments.c.job_id == 0, judgments.c.correct.is_not(None)
        )
        self._earlier = {
            (Unit(item_id, position, form), rater_id): bool(correct)
            for item_id, position, form, rater_id, correct in fetch_packed(conn, of_forms)
        }

    def add(self, row: Rated, found: list[Stored], rater_id: int) -> None:
        answer, language = found[0], row.slot.language
        form = normalise(row.answer, language)
        by_form = form and (answer.form or answer.status == Status.UNCLEAR)
        unit = Unit(answer.item_id, answer.position, form or answer.form, 0 if by_form else answer.job_id)
        earlier = self._judged_singly.get((answer.job_id, answer.position, rater_id))
        if earlier is not None and (len(found) == 1 or not form):
            unit = unit._replace(form=earlier, job_id=answer.job_id)
        completion = normalise(row.completion, language) or None
        judgment = Judgment(
            unit, rater_id, row.rating, row.stated, completion, row.error_type, None, row.comment
        )
        self._rows[unit, rater_id].append((row.row, found, judgment))

    def resolve(self, own_forms: Sequence[Completion]) -> list[Judgment]:
        self._complete(own_forms)
        return [*self._of_named_answers(), *self._one_for_each_rater()]

    def _of_named_answers(self) -> Iterator[Judgment]:
        """Stored 3s are saved again once their answer has a form, which may equal the completion."""
        query = select(judgments).where(
            judgments.c.study_id == self.study.id, OF_ONE_ANSWER, judgments.c.rating == UNDECIDED
        )
        for row in self.conn.execute(query).all() if self.created.named else ():
            if (row.job_id, row.position) in self.created.named:
                unit = Unit(row.item_id, row.position, row.form, row.job_id)
                yield Judgment(
                    unit, row.rater_id, row.rating, row.stated, None, row.error_type, row.flag, row.comment
                )

    def _complete(self, own_forms: Sequence[Completion]) -> None:
        """A rater's completion also serves their rows for that blank that lack one."""
        undecided = [
            key for key, rows in self._rows.items() if any(each.rating == UNDECIDED for _, _, each in rows)
        ]
        known = stored_completions(
            self.conn, self.study, {unit.item_id for unit, _ in undecided}, {rater for _, rater in undecided}
        ) | {(each.item_id, each.position, each.rater_id): each for each in own_forms}
        unreadable = []
        for unit, rater_id in undecided:
            own, rows = known.get((unit.item_id, unit.position, rater_id)), self._rows[unit, rater_id]
            for index, (number, found, each) in enumerate(rows):
                each = each._replace(completion=each.completion or (own.form if own else ""))
                rows[index] = number, found, each
                if each.rating == UNDECIDED and each.stated is None and not (each.completion and unit.form):
                    unreadable.append(number)
        if unreadable:
            self.notices.append(
                "A 3 is correct only if the answer equals the rater's completion. These lack one of the two, "
                f"so they count as wrong: {cells.listed_rows(sorted(unreadable))}."
            )

    def _reaches_others(self, unit: Unit, rows: Sequence[_Said]) -> bool:
        """Whether answers that the rows do not name have the form too."""
        named = {answer.job_id for _, found, _ in rows for answer in found}
        return self._answers_per_form[unit] > len(named)

    @cached_property
    def _answers_per_form(self) -> Counter[Unit]:
        form = (entries.c.item_id, *answers.c["position", "form"])
        query = select(*form, func.count()).join_from(entries, answers, answers.c.entry_id == entries.c.id)
        query = query.join(arms, arms.c.id == answers.c.arm_id).where(arms.c.run_id == self.study.id)
        return Counter({Unit(*unit): n for *unit, n in fetch_packed(self.conn, query.group_by(*form))})

    def _one_for_each_rater(self) -> Iterator[Judgment]:
        problems, split, replacing = [], [], []
        for key, rows in self._rows.items():
            if len(rows) == 1 and key not in self._earlier:
                yield rows[0][2]
                continue
            first: dict[Stored, tuple[int, Judgment]] = {}
            for number, found, each in rows:
                other, said = first.setdefault(found[0], (number, each))
                if (said.rating, said.stated) != (each.rating, each.stated):
                    problems.append(
                        RowProblem(number, f"this rater gave the same answer another rating in row {other}")
                    )
            outcomes = {binarise(each) for _, _, each in rows}
            if key in self._earlier and all(answer[:2] in self.created.added for answer in first):
                outcomes.add(self._earlier[key])  # it was given to other answers, so these correct nothing
            if len(outcomes) == 1:
                reverses = key in self._earlier and self._earlier[key] not in outcomes
                if reverses and self._reaches_others(key[0], rows):
                    replacing += [number for number, _, _ in rows]
                yield rows[-1][2]
                continue
            split += [number for number, _, _ in rows]
            for _, found, each in rows:
                yield from (each._replace(unit=each.unit._replace(job_id=answer.job_id)) for answer in found)
        refuse_rows(self.source, problems)
        if split:
            self.notices.append(
                "A rater accepted a form from one model or sample and rejected it from another, so each of "
                f"these ratings counts for its own answer alone: {cells.listed_rows(sorted(split))}."
            )
        if replacing:
            self.notices.append(
                "These reverse the rater's earlier judgment of a form, for every answer with that form: "
                f"{cells.listed_rows(sorted(replacing))}. To keep both, import both rows in one table."
            )
