"""How far a study's rating has come, by language."""

from collections import Counter

from sqlalchemy import ColumnElement, Connection, func, select

from wuglab.languages import language_name
from wuglab.schema.rating import pool
from wuglab.store.agreement import study_agreement
from wuglab.store.plans import load_plan
from wuglab.store.pool import IS_FORM
from wuglab.store.studies import Study
from wuglab_rating.disputes import disputed_forms
from wuglab_rating.remembering import remembered
from wuglab_rating.shapes import LanguageProgress, Overview

agreement = remembered(study_agreement)


def overview(conn: Connection, study: Study) -> Overview:
    done = IS_FORM & (pool.c.wanted == 0)
    query = (
        select(
            pool.c.language,
            _sum(pool.c.answers, IS_FORM).label("answers"),
            func.count().filter(IS_FORM).label("forms"),
            func.count().filter(done).label("forms_done"),
            _sum(pool.c.answers, done).label("answers_done"),
            _sum(pool.c.wanted, IS_FORM).label("ratings_wanted"),
            _sum(pool.c.answers, pool.c.job_id != 0).label("unclear"),
        )
        .where(pool.c.study_id == study.id, ~pool.c.retired)
        .group_by(pool.c.language)
        .order_by(pool.c.language)
    )
    undecided = [each for each in disputed_forms(conn, study) if each.adjudicated is None]
    disputes = Counter(each.language for each in undecided)
    ties = Counter(each.language for each in undecided if each.tie)
    return Overview(
        study=study.name,
        frozen=study.frozen_at is not None,
        plan=load_plan(conn, study.id),
        languages=[
            LanguageProgress(
                name=language_name(row.language),
                disputes=disputes[row.language],
                ties=ties[row.language],
                **row._asdict(),
            )
            for row in conn.execute(query)
        ],
    )


def _sum(value: ColumnElement[int], which: ColumnElement[bool]) -> ColumnElement[int]:
    return func.coalesce(func.sum(value).filter(which), 0)
