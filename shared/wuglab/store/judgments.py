"""Storing judgments and completions. Saying the same thing again changes nothing."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, insert, select, update

from wuglab.db.sql import among, insert_rows, now, upsert
from wuglab.rating import UNDECIDED, Completion, Judgment, Unit, binarise
from wuglab.schema.rating import completions, judgment_history, judgments
from wuglab.store.pool import ITEM_IDS, for_items, lock_items, recount_items
from wuglab.store.studies import JUDGMENTS, Study, note_change
from wuglab.store.votes import UNIT, standing_completions

OPINION = ("rating", "stated", "correct", "error_type", "flag", "comment")
Blank = tuple[int, int, int]  # item, position, rater

_OF_ITEMS = select(*judgments.c[(*UNIT, "rater_id", "id", *OPINION)]).where(
    judgments.c.item_id.in_(ITEM_IDS), judgments.c.study_id == bindparam("study")
)


class Saved(NamedTuple):
    """How many were new or different."""

    judgments: int
    completions: int


def save_judgments(
    conn: Connection, study: Study, given: Sequence[Judgment] = (), own_forms: Sequence[Completion] = ()
) -> Saved:
    """Store what raters said in a study. Of several for one rater and unit, the last stands."""
    item_ids = {each.unit.item_id for each in given} | {each.item_id for each in own_forms}
    rater_ids = {each.rater_id for each in given} | {each.rater_id for each in own_forms}
    lock_items(conn, item_ids)
    stored = _stored_judgments(conn, study, item_ids, rater_ids)
    completed = _save_completions(conn, study, own_forms) if own_forms else set()
    # A changed completion changes what that rater's 3s mean.
    wanted = {
        (unit, rater_id): Judgment(unit, rater_id, row.rating, row.stated, None, *row[-3:])
        for (unit, rater_id), row in stored.items()
        if row.rating == UNDECIDED and (unit.item_id, unit.position, rater_id) in completed
    } | {(each.unit, each.rater_id): each for each in given}

    new, changed = [], []
    for each in _with_completions(conn, study, wanted.values()):
        opinion = (each.rating, each.stated, binarise(each), each.error_type, each.flag, each.comment)
        values = dict(zip(OPINION, opinion, strict=True))
        if (old := stored.get((each.unit, each.rater_id))) is None:
            whose = {"study_id": study.id, "rater_id": each.rater_id, "seconds": each.seconds}
            new.append(each.unit._asdict() | whose | values)
        elif old[-len(OPINION) :] != opinion:
            changed.append({"judgment_id": old.id, **values})
    insert_rows(conn, judgments, new)
    if changed:
        _revise(conn, changed)
    if new or changed:
        recount_items(conn, item_ids)
    if new or changed or completed:
        note_change(conn, JUDGMENTS)
    return Saved(len(new) + len(changed), len(completed))


def stored_completions(
    conn: Connection, study: Study, item_ids: Collection[int], rater_ids: Collection[int]
) -> dict[Blank, Completion]:
    found = (Completion(*row) for row in for_items(conn, _completions_of_items(study), item_ids))
    return {
        (each.item_id, each.position, each.rater_id): each for each in found if each.rater_id in rater_ids
    }


@lru_cache(maxsize=256)
def _completions_of_items(study: Study) -> Select[*tuple[Any, ...]]:
    columns = completions.c[Completion._fields]
    return standing_completions(study).with_only_columns(*columns).where(completions.c.item_id.in_(ITEM_IDS))


def _stored_judgments(
    conn: Connection, study: Study, item_ids: Collection[int], rater_ids: Collection[int]
) -> dict[tuple[Unit, int], Any]:
    rows = for_items(conn, _OF_ITEMS, item_ids, study=study.id)
    return {(Unit(*row[: len(UNIT)]), row.rater_id): row for row in rows if row.rater_id in rater_ids}


def _with_completions(conn: Connection, study: Study, given: Collection[Judgment]) -> Iterable[Judgment]:
    lacking = [each for each in given if each.rating == UNDECIDED and each.completion is None]
    if not lacking:
        return given
    own = stored_completions(
        conn, study, {each.unit.item_id for each in lacking}, {each.rater_id for each in lacking}
    )
    return (
        each._replace(completion=found.form)
        if each.completion is None and (found := own.get((*each.unit[:2], each.rater_id)))
        else each
        for each in given
    )


def _revise(conn: Connection, changes: Sequence[dict[str, Any]]) -> None:
    kept = (*OPINION, "seconds")
    old = select(*judgments.c[("id", *kept)]).where(
        among(conn, judgments.c.id, [change["judgment_id"] for change in changes])
    )
    conn.execute(insert(judgment_history).from_select(["judgment_id", *kept], old))
    conn.execute(update(judgments).where(judgments.c.id == bindparam("judgment_id")), changes)


def _save_completions(conn: Connection, study: Study, given: Sequence[Completion]) -> set[Blank]:
    stored = stored_completions(
        conn, study, {each.item_id for each in given}, {each.rater_id for each in given}
    )
    latest = {(each.item_id, each.position, each.rater_id): each for each in given}
    changed = {blank: each for blank, each in latest.items() if stored.get(blank) != each}
    if changed:
        first = upsert(conn, completions)
        correction = {"text": first.excluded.text, "form": first.excluded.form, "created_at": now()}
        conn.execute(
            first.on_conflict_do_update(index_elements=completions.primary_key, set_=correction),
            [each._asdict() | {"study_id": study.id, "first_text": each.text} for each in changed.values()],
        )
    return set(changed)
