"""Has the researcher's page ready for the newest studies, before anyone opens it."""

import asyncio
import logging
import time

from sqlalchemy import Connection, exists, select
from sqlalchemy.exc import SQLAlchemyError

from wuglab.db import Database
from wuglab.errors import WuglabError
from wuglab.schema.jobs import arms
from wuglab.schema.studies import studies
from wuglab.store.gathering import refresh_pool
from wuglab.store.runs import UNFINISHED
from wuglab.store.studies import Study, load_study
from wuglab.web.context import Context
from wuglab_rating.listing import study_forms
from wuglab_rating.overview import agreement, overview
from wuglab_rating.rater_list import work_by_rater
from wuglab_rating.remembering import KEPT_STUDIES, rating_version

log = logging.getLogger(__name__)

# Longer than most commands last, which start this service for a single request.
LOOK_SECONDS = 2
# While raters work, each rating would outdate what was prepared.
QUIET_SECONDS = 30


async def prepare_pages(context: Context) -> None:
    """A study is prepared once it has finished, and again after each change that a quiet spell follows."""
    seen: dict[int, object] = {}
    due: dict[int, float] = {}
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        try:
            for study, version in await asyncio.to_thread(context.db.reading, _finished_studies):
                if seen.get(study.id) != version:
                    due[study.id] = time.monotonic() + QUIET_SECONDS * (study.id in seen)
                    seen[study.id] = version
                if study.id in due and due[study.id] <= time.monotonic():
                    del due[study.id]
                    await _prepare(context.db, study)
        except (WuglabError, SQLAlchemyError) as error:  # the page will do the work itself
            log.warning("could not prepare a rating page", extra={"error": str(error)})


def _finished_studies(conn: Connection) -> list[tuple[Study, object]]:
    newest = select(studies.c.id).order_by(studies.c.id.desc()).limit(KEPT_STUDIES).subquery()
    finished = select(newest).where(~exists().where(arms.c.run_id == newest.c.id, UNFINISHED))
    found = [load_study(conn, study_id) for study_id in conn.scalars(finished).all()]
    return [(study, rating_version(conn, study)) for study in found]


async def _prepare(db: Database, study: Study) -> None:
    """In steps, as a shutdown waits for the one under way."""
    await asyncio.to_thread(refresh_pool, db, study)
    for summarise in (overview, agreement, work_by_rater, study_forms):
        await asyncio.to_thread(db.reading, summarise, study)
