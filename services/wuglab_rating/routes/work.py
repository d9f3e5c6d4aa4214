"""What a rater's link opens, and all that it opens."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Path

from wuglab.db import Database
from wuglab.store.gathering import claim_refresh, refresh_pool
from wuglab.store.studies import Study
from wuglab.web.auth import BearerToken
from wuglab.web.context import Db
from wuglab_rating import visiting, working
from wuglab_rating.shapes import Consent, Joined, Joining, OwnForms, Reply, Standing, Task, Welcome

router = APIRouter(prefix="/v1/rating", tags=["raters' links"])

REFRESH_SECONDS = 30
Number = Annotated[int, Path(ge=1, lt=2**31)]


@router.get("/welcome")
def welcome(token: BearerToken, db: Db) -> Welcome:
    return db.reading(working.welcome, token)


@router.post("/join")
def join(token: BearerToken, joining: Joining, db: Db) -> Joined:
    """Exchange a crowd's open link for a rater's own."""
    return Joined(token=db.writing(visiting.join, token, joining.participant))


@router.post("/consent", status_code=204)
def consent(token: BearerToken, given: Consent, db: Db) -> None:
    db.writing(visiting.give_consent, token, given.text)


@router.post("/next")
def next_task(token: BearerToken, db: Db, afterwards: BackgroundTasks) -> Standing:
    """The rater's unfinished task, or a new one."""
    at, standing = working.next_task(db, token)
    afterwards.add_task(_take_in_new_answers, db, at.study)
    return standing


def _take_in_new_answers(db: Database, study: Study) -> None:
    if db.writing(claim_refresh, study, REFRESH_SECONDS):
        refresh_pool(db, study)


@router.get("/tasks/{task}")
def earlier_task(token: BearerToken, task: Number, db: Db) -> Task:
    """One of the rater's own tasks, to correct it."""
    return db.reading(working.open_task, token, task)


@router.put("/tasks/{task}/own-forms")
def give_own_forms(token: BearerToken, task: Number, given: OwnForms, db: Db) -> Task:
    """Store the rater's completions. Only then does the task show the models' forms."""
    return db.writing(working.give_own_forms, token, task, given.forms)


@router.put("/tasks/{task}/steps/{step}", status_code=204)
def give_reply(token: BearerToken, task: Number, step: Number, reply: Reply, db: Db) -> None:
    """Store or correct a rating. It is safe to send again, and is taken even after the task has expired."""
    db.writing(working.give_reply, token, task, step, reply)
