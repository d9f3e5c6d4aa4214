"""Sheets for rating offline. They name no model, no count and no other rater."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import ColumnElement, Connection, exists, select

from wuglab.db.sql import fetch_packed
from wuglab.errors import InvalidInput, NotFound, RowProblem
from wuglab.forms import normalise
from wuglab.rating import LONGEST_COMMENT, LONGEST_FORM, Completion, Flag, Judgment, Unit
from wuglab.schema.items import items
from wuglab.schema.rating import judgments, pool, raters
from wuglab.store.items import digest
from wuglab.store.judgments import save_judgments
from wuglab.store.pool import IS_FORM
from wuglab.store.presenting import earlier_forms, fill_blanks
from wuglab.store.raters import open_raters, rater_key
from wuglab.store.studies import Study, open_study
from wuglab.store.votes import UNIT, counted_judgments, same
from wuglab.tables import Row, Table, each_row, read_table, refuse_rows, xlsx_bytes
from wuglab_rating.imports import cells
from wuglab_rating.shapes import Imported

HEADINGS = {
    "text": "text",
    "form": "form",
    "own_form": "own form (fill in first)",
    "rating": "rating (1 = wrong, 5 = right, ? = cannot judge, x = faulty text)",
    "error_type": "error type (optional)",
    "comment": "comment",
    "rater": "rater",
    "row_code": "row code (do not change)",
}
REQUIRED = ("row_code", "rating", "rater")
FLAGS = {"?": Flag.CANNOT_JUDGE, "x": Flag.FAULTY}
GAP = "[ ? ]"
ASKING = "your own form →"


@dataclass(frozen=True, slots=True)
class _Line:
    """A form to rate or, where the unit has no form, a blank to complete."""

    unit: Unit
    language: str
    text: str
    shown: str = ""


def write_sheet(conn: Connection, study: Study, language: str, rater: str, *, everything: bool) -> bytes:
    """First every blank, for the rater's own form, and only below those the forms to rate."""
    theirs = counted_judgments(study).where(same(judgments, pool, *UNIT), raters.c.name == rater_key(rater))
    wanted = [] if everything else [pool.c.wanted > 0, ~exists(theirs.correlate(pool))]
    forms = _lines(conn, study, pool.c.language == language, IS_FORM, *wanted)
    if not forms:
        raise NotFound(
            f'No form in "{language}" waits for this rater. Ask for all forms, or more ratings each.'
        )
    chance = random.Random(digest(study.name, rater))
    rows = [(line, fill_blanks(line.text, {line.unit.position: GAP})) for line in _blanks(forms)]
    for _, same_blank in groupby(forms, lambda line: line.unit[:2]):
        shuffled = list(same_blank)
        chance.shuffle(shuffled)
        for line in shuffled:
            before = earlier_forms(conn, study, line.unit)
            rows.append((line, fill_blanks(line.text, before | {line.unit.position: f"[ {line.shown} ]"})))
    return xlsx_bytes(
        list(HEADINGS.values()),
        (
            [text, line.shown or ASKING, None, None, None, None, rater, _code(study, line.unit)]
            for line, text in rows
        ),
    )


def read_sheet(data: bytes, name: str) -> Table:
    return read_table(data, name, dict.fromkeys(HEADINGS, ()), REQUIRED)


def import_sheet(conn: Connection, name: str, sheet: Table, source: str) -> Imported:
    study = open_study(conn, name)
    study.refuse_if_frozen()
    forms = _lines(conn, study, pool.c.job_id == 0)
    known = {_code(study, line.unit): line for line in (*forms, *_blanks(forms))}
    filled = [row for row in sheet.rows if row["rating"] or row["own_form"]]
    rater_ids = open_raters(conn, {row["rater"] for row in filled if row["rater"]})
    said = each_row(filled, lambda row: list(_read_row(row, known, rater_ids)), source)
    first: dict[tuple[object, ...], tuple[int, Judgment | Completion]] = {}
    problems = []
    for row, parts in zip(filled, said, strict=True):
        for part in parts:
            other, earlier = first.setdefault(
                part[:2] if isinstance(part, Judgment) else part[:3], (row.number, part)
            )
            if earlier != part:
                problems.append(
                    RowProblem(row.number, f"says something else than row {other} about the same thing")
                )
    refuse_rows(source, problems)
    given = [part for _, part in first.values() if isinstance(part, Judgment)]
    saved = save_judgments(
        conn, study, given, [part for _, part in first.values() if isinstance(part, Completion)]
    )
    left = sum(row["form"] != ASKING for row in sheet.rows) - len(given)
    notices = [f"Forms not rated yet: {left}. Import the sheet again when it has more."] if left > 0 else []
    return Imported(study=study.name, rows=len(sheet.rows), notices=notices, **saved._asdict())


def _read_row(
    row: Row, known: dict[str, _Line], rater_ids: dict[str, int]
) -> Iterator[Judgment | Completion]:
    line = known.get(row["row_code"].lower())
    if line is None:
        raise InvalidInput(
            "its row code is not from this study; check --study, and that the code is unchanged"
        )
    if not row["rater"]:
        raise InvalidInput("the rater is empty")
    unit, rater_id = line.unit, rater_ids[row["rater"]]
    if not unit.form:
        if row["rating"]:
            raise InvalidInput(
                "has a rating, but asks for the rater's own form; were some columns sorted alone?"
            )
    elif normalise(row["form"], line.language) != normalise(line.shown, line.language):
        raise InvalidInput(
            f'its code is that of "{line.shown}", not "{row["form"]}"; were some columns sorted alone?'
        )
    if own := cells.limited(row["own_form"], "own form", LONGEST_FORM):
        yield Completion(unit.item_id, unit.position, rater_id, own, normalise(own, line.language))
    flag = FLAGS.get(row["rating"].lower())
    rating = None if flag else cells.rating(row["rating"])
    if unit.form and (rating or flag):
        comment = cells.limited(row["comment"], "comment", LONGEST_COMMENT)
        yield Judgment(unit, rater_id, rating, None, None, cells.error_type(row["error_type"]), flag, comment)


def _lines(conn: Connection, study: Study, *which: ColumnElement[bool]) -> list[_Line]:
    query = select(*pool.c[UNIT], pool.c.language, items.c.text, pool.c.shown).join_from(pool, items)
    rows = sorted(fetch_packed(conn, query.where(pool.c.study_id == study.id, *which)))
    return [_Line(Unit(*row[: len(UNIT)]), *row[len(UNIT) :]) for row in rows]


def _blanks(forms: list[_Line]) -> list[_Line]:
    return list(dict.fromkeys(_Line(line.unit._replace(form=""), line.language, line.text) for line in forms))


def _code(study: Study, unit: Unit) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "w" + digest(study.id, study.created_at, *unit)[:14]
