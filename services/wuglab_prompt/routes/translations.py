"""Translating an item set."""

from fastapi import APIRouter

from wuglab.progress import Progress
from wuglab.store.progress import run_progress
from wuglab.web.auth import ADMIN
from wuglab.web.context import Ctx
from wuglab_prompt.shapes import TranslationSpec
from wuglab_prompt.translating import submit_translation

router = APIRouter(prefix="/v1/translations", tags=["items"])


@router.post("", dependencies=ADMIN, status_code=202)
def translate(spec: TranslationSpec, context: Ctx) -> Progress:
    """Have a model draft a set's items in further languages. Sent again, it resumes.

    Follow it at /v1/runs/translation/{name}, and read the drafts at /v1/item-sets/{name}/history.
    """
    context.config.provider_of(spec.model)
    return context.db.reading(run_progress, context.db.writing(submit_translation, spec))
