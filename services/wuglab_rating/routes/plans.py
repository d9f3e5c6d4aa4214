"""How a study is rated, and what has come of it."""

from fastapi import APIRouter

from wuglab.agreement import LanguageAgreement
from wuglab.languages import language_code
from wuglab.payloads import ModelName, Payload
from wuglab.progress import Progress
from wuglab.rating import RatingPlan
from wuglab.store.plans import load_plan
from wuglab.store.progress import run_progress
from wuglab.web.auth import ADMIN, READER
from wuglab.web.context import Ctx, Db
from wuglab_rating import overview, planning
from wuglab_rating.routes.studies import NamedStudy, PooledStudy
from wuglab_rating.shapes import Overview

router = APIRouter(prefix="/v1/studies/{name}/rating", tags=["rating"])


class ModelRater(Payload):
    model: ModelName
    language: str | None = None


@router.get("", dependencies=READER)
def rating_progress(study: PooledStudy, db: Db) -> Overview:
    """What is rated and what is left, by language."""
    return db.reading(overview.overview, study)


@router.get("/plan", dependencies=READER)
def read_plan(study: NamedStudy, db: Db) -> RatingPlan:
    return db.reading(load_plan, study.id)


@router.patch("/plan", dependencies=ADMIN)
def change_plan(study: NamedStudy, changes: RatingPlan, db: Db) -> RatingPlan:
    """Fields that are left out stay as they are."""
    return db.writing(planning.change_plan, study, changes)


@router.get("/agreement", dependencies=READER)
def agreement(study: NamedStudy, db: Db) -> list[LanguageAgreement]:
    """Alpha, kappa, the key and model raters against people, the human ceiling, and the work saved."""
    return db.reading(overview.agreement, study)


@router.post("/model-raters", dependencies=ADMIN, status_code=202)
def ask_model(study: PooledStudy, asked: ModelRater, context: Ctx) -> Progress:
    """Have a model rate the study's forms. Follow it at /v1/runs/rating/{name}."""
    context.config.provider_of(asked.model)
    language = language_code(asked.language) if asked.language else None
    with context.db.write() as conn:
        return run_progress(conn, planning.ask_model(conn, study, asked.model, language))
