"""Judgments that programs and the researcher post, addressed by language, question and blank."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from wuglab.db.sql import among, fetch_packed
from wuglab.errors import InvalidInput
from wuglab.forms import normalise
from wuglab.languages import language_code
from wuglab.rating import Completion, Judgment, Unit
from wuglab.schema.items import blanks, entries
from wuglab.store.judgments import Saved, save_judgments
from wuglab.store.raters import adjudicator, open_raters
from wuglab.store.studies import Study
from wuglab_rating.shapes import Address, Adjudication, Posted


def post_judgments(conn: Connection, study: Study, posted: Posted) -> Saved:
    study.refuse_if_frozen()
    ids = open_raters(
        conn, {each.rater for each in posted.judgments} | {each.rater for each in posted.completions}
    )
    judged = _units(conn, study, "judgments", [(each, each.form) for each in posted.judgments])
    completed = _units(conn, study, "completions", [(each, each.completion) for each in posted.completions])
    given = [
        Judgment(
            unit, ids[each.rater], each.rating, each.correct, error_type=each.error_type, comment=each.comment
        )
        for each, unit in zip(posted.judgments, judged, strict=True)
    ]
    own_forms = [
        Completion(unit.item_id, unit.position, ids[each.rater], each.completion, unit.form)
        for each, unit in zip(posted.completions, completed, strict=True)
    ]
    return save_judgments(conn, study, given, own_forms)


def adjudicate(conn: Connection, study: Study, decision: Adjudication) -> None:
    """The researcher's word outweighs every rater's, and stays out of the agreement between them."""
    study.refuse_if_frozen()
    (unit,) = _units(conn, study, "adjudication", [(decision, decision.form)])
    judgment = Judgment(
        unit,
        adjudicator(conn),
        stated=decision.correct,
        error_type=decision.error_type,
        comment=decision.comment,
    )
    save_judgments(conn, study, [judgment])


def _units(conn: Connection, study: Study, field: str, given: Sequence[tuple[Address, str]]) -> list[Unit]:
    query = (
        select(*entries.c["language", "question"], blanks.c.position, entries.c.item_id)
        .join_from(entries, blanks)
        .where(
            entries.c.set_id == study.set_id,
            among(conn, entries.c.question, {at.question for at, _ in given}),
        )
    )
    item_ids = {tuple(blank): item_id for *blank, item_id in fetch_packed(conn, query)}
    units = []
    for index, (at, written) in enumerate(given):
        language = language_code(at.language)
        if (item_id := item_ids.get((language, at.question, at.blank))) is None:
            raise InvalidInput(
                f"{field}.{index}: the study has no {language} question {at.question}, blank {at.blank}."
            )
        if not (form := normalise(written, language)):
            raise InvalidInput(f"{field}.{index}: the form is empty.")
        units.append(Unit(item_id, at.blank, form))
    return units
