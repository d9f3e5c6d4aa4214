"""A rater's work: the next task, their own forms, and a reply to each step."""

from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, and_, bindparam, exists, func, select, update

from wuglab.db import Database
from wuglab.errors import Conflict, Forbidden, InvalidInput, NotFound
from wuglab.forms import normalise
from wuglab.items import BLANK, count_blanks
from wuglab.languages import is_right_to_left, language_name
from wuglab.rating import LONGEST_COMMENT, UNDECIDED, Completion, Flag, Judgment, Unit
from wuglab.schema.items import items
from wuglab.schema.jobs import arms, responses
from wuglab.schema.rating import judgments, marks, pool, raters, steps, tasks
from wuglab.store.gathering import refresh_pool
from wuglab.store.judgments import save_judgments, stored_completions
from wuglab.store.marks import mark_answer
from wuglab.store.pool import AnyRow, lock_items
from wuglab.store.presenting import earlier_forms
from wuglab.store.runs import UNFINISHED
from wuglab.store.tasks import (
    COUNTED_AHEAD,
    OWN_TASKS,
    Contended,
    Seat,
    StepState,
    forms_done,
    forms_left,
    hold_task,
    take_task,
)
from wuglab.store.votes import UNIT, same
from wuglab_rating.shapes import Reply, Standing, Step, Task, Welcome
from wuglab_rating.visiting import Visit, consent_owed, visit

_THIS_TASK = and_(OWN_TASKS, tasks.c.id == bindparam("task"))
_TASK = select(tasks.c.item_id, *items.c["word", "text"]).join_from(tasks, items).where(_THIS_TASK)
_LAST = select(func.max(tasks.c.id)).where(OWN_TASKS)
_PREVIOUS = _LAST.where(tasks.c.id < bindparam("task"))
_EXCLUDED = select(raters.c.excluded).where(raters.c.id == bindparam("rater"))
_STILL_ASKING = select(exists().where(arms.c.run_id == bindparam("study"), UNFINISHED))
_STEPS = (
    select(steps, *pool.c[("shown", *UNIT)], *judgments.c["rating", "flag", "error_type", "comment"])
    .outerjoin_from(steps, pool)
    .outerjoin(
        judgments,
        and_(same(judgments, pool, *UNIT, "study_id"), judgments.c.rater_id == bindparam("rater")),
    )
    .where(steps.c.task_id == bindparam("task"), steps.c.state != StepState.RELEASED)
    .order_by(steps.c.number)
)
_THIS_STEP = and_(steps.c.task_id == bindparam("task"), steps.c.number == bindparam("step"))
_STEP = (
    select(tasks.c.item_id, steps.c.pool_id, *pool.c["position", "form", "job_id"])
    .select_from(tasks.join(steps).outerjoin(pool))
    .where(_THIS_TASK, _THIS_STEP)
)
# A check counts by the first reply, or going back would pass every one.
_STEP_DONE = (
    update(steps)
    .where(_THIS_STEP)
    .values(
        state=StepState.DONE, given=func.coalesce(steps.c.given, bindparam("check", type_=steps.c.given.type))
    )
)


def welcome(conn: Connection, token: str) -> Welcome:
    at = visit(conn, token)
    language, must_join = at.link.language, at.link.rater_id is None
    return Welcome(
        language=language,
        language_name=language_name(language),
        right_to_left=is_right_to_left(language),
        instructions=at.plan.wording_for(language).instructions,
        consent=consent_owed(conn, at),
        must_join=must_join,
        started=not must_join and conn.scalar(_LAST, at.seat.key) is not None,
    )


def next_task(db: Database, token: str) -> tuple[Visit, Standing]:
    at, standing = _take(db, token)
    # Nobody is sent home while the study has answers that the pool has not seen.
    return _take(db, token) if standing.task is None and refresh_pool(db, at.study) else (at, standing)


def _take(db: Database, token: str) -> tuple[Visit, Standing]:
    while True:
        with db.write() as conn, suppress(Contended):
            at = visit(conn, token)
            return at, _standing(conn, at)


def _standing(conn: Connection, at: Visit) -> Standing:
    seat = at.seat
    if consent_owed(conn, at):
        raise Forbidden("Please agree to the consent text first. Reload the page to read it.")
    closed = at.study.frozen_at is not None or conn.scalar(_EXCLUDED, seat.key)
    task_id = None if closed else take_task(conn, seat)
    done, left = forms_done(conn, seat), 0 if closed else forms_left(conn, seat)
    if seat.max_forms is not None:
        left = max(0, min(left, seat.max_forms - done))
    counts: dict[str, Any] = {"done": done, "left": left, "more": left == COUNTED_AHEAD}
    if task_id is not None:
        return Standing(task=_task(conn, seat, task_id), **counts)
    code = at.link.terms["completion_code"]
    last = None if closed else conn.scalar(_LAST, seat.key)
    full = seat.max_forms is not None and done >= seat.max_forms
    expected = left > 0 or (not closed and not full and bool(conn.scalar(_STILL_ASKING, seat.key)))
    # A paid participant is never kept waiting.
    return Standing(task=None, last_task=last, waiting=expected and not code, completion_code=code, **counts)


def open_task(conn: Connection, token: str, task_id: int) -> Task:
    return _task(conn, visit(conn, token).seat, task_id)


def _item_of(conn: Connection, seat: Seat, task_id: int) -> AnyRow:
    item = conn.execute(_TASK, seat.key | {"task": task_id}).one_or_none()
    if item is None:
        raise NotFound("This link has no such task.")
    return item


def _task(conn: Connection, seat: Seat, task_id: int) -> Task:
    item, key = _item_of(conn, seat, task_id), seat.key | {"task": task_id}
    parts = BLANK.split(item.text)
    known = stored_completions(conn, seat.study, [item.item_id], [seat.rater_id])
    own = [each.text for _, each in sorted(known.items())] if len(known) == len(parts) - 1 else None
    return Task(
        id=task_id,
        word=item.word,
        parts=parts,
        own_forms=own,
        steps=[] if own is None else [_step(conn, seat, row) for row in conn.execute(_STEPS, key).all()],
        previous=conn.scalar(_PREVIOUS, key),
    )


def _step(conn: Connection, seat: Seat, row: AnyRow) -> Step:
    done = row.state == StepState.DONE
    if row.pool_id is None:
        return Step(
            number=row.number,
            kind="check",
            asks_for=row.expected,
            reply=Reply(rating=row.given or None) if done else None,
        )
    if row.job_id:
        text = conn.scalar(select(responses.c.text).where(responses.c.job_id == row.job_id))
        mine = select(marks.c.answer).filter_by(
            job_id=row.job_id, position=row.position, rater_id=seat.rater_id
        )
        answer = conn.scalar(mine.order_by(marks.c.id.desc()).limit(1))
        reply = Reply(answer=answer, flag=Flag.CANNOT_JUDGE if answer is None else None)
        return Step(
            number=row.number,
            kind="response",
            blank=row.position,
            response=text,
            reply=reply if done else None,
        )
    return Step(
        number=row.number,
        kind="form",
        blank=row.position,
        form=row.shown,
        earlier=earlier_forms(conn, seat.study, Unit(row.item_id, row.position, row.form)),
        reply=Reply(
            rating=row.rating,
            flag=row.flag,
            error_type=row.error_type,
            comment=(row.comment or "")[:LONGEST_COMMENT],
        )
        if done
        else None,
    )


def give_own_forms(conn: Connection, token: str, task_id: int, forms: list[str]) -> Task:
    seat = visit(conn, token).seat
    item = _item_of(conn, seat, task_id)
    if len(forms) != (blanks := count_blanks(item.text)):
        raise InvalidInput(f"The text has {blanks} blanks, so send {blanks} forms. An empty one means none.")
    own = [
        Completion(item.item_id, position, seat.rater_id, text, normalise(text, seat.language))
        for position, text in enumerate(forms, 1)
    ]
    lock_items(conn, [item.item_id])
    hold_task(conn, seat, task_id)
    save_judgments(conn, seat.study, own_forms=own)
    return _task(conn, seat, task_id)


def give_reply(conn: Connection, token: str, task_id: int, number: int, reply: Reply) -> None:
    """Stored even if the task has expired. Sending it again changes nothing."""
    seat = visit(conn, token).seat
    key = seat.key | {"task": task_id, "step": number}
    step = conn.execute(_STEP, key).one_or_none()
    if step is None:
        raise NotFound("This link has no such step.")
    _check_reply(reply, is_response=bool(step.job_id))
    lock_items(conn, [step.item_id])
    own = stored_completions(conn, seat.study, [step.item_id], [seat.rater_id])
    if not own:
        raise Conflict("Give your own form for this text first.")
    conn.execute(_STEP_DONE, key | {"check": (reply.rating or 0) if step.pool_id is None else None})
    hold_task(conn, seat, task_id)
    if step.job_id:
        seat.study.refuse_if_frozen()
        mark_answer(conn, seat.study, step.job_id, step.position, seat.rater_id, reply.answer)
    elif step.pool_id is not None:
        unit = Unit(step.item_id, step.position, step.form)
        save_judgments(
            conn, seat.study, [Judgment(unit, seat.rater_id, **reply.model_dump(exclude={"answer"}))]
        )


def _check_reply(reply: Reply, *, is_response: bool) -> None:
    wanted, other = (reply.answer, reply.rating) if is_response else (reply.rating, reply.answer)
    if other is not None or (wanted is None) == (reply.flag is None):
        raise InvalidInput(f"Send either {'an answer' if is_response else 'a rating from 1 to 5'} or a flag.")
    if reply.error_type and (reply.rating is None or reply.rating > UNDECIDED):
        raise InvalidInput(f"An error type goes only with a rating of {UNDECIDED} or less.")
