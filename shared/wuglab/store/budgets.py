"""Budgets. A job is claimed only if the most that it can cost fits beside all that is spent or reserved."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, func, select, update

from wuglab.db.sql import among
from wuglab.jobs import Job
from wuglab.schema.jobs import arms, jobs, runs

NO_PRICES = "the run has a budget, and the worker's wuglab.toml has no prices for this model"


def lock_budgets(conn: Connection, run_ids: Collection[int]) -> None:
    """One claim at a time draws on a budget. Call it before locking jobs, as a submission does."""
    locked = select(runs.c.id).where(runs.c.id.in_(run_ids)).order_by(runs.c.id)
    conn.execute(locked.with_for_update(key_share=True)).all()


def reserve(conn: Connection, claimed: Sequence[tuple[Job, float]]) -> set[int]:
    """Reserve each job's worst cost. Give back those that do not fit, and return their ids.

    An arm is paused if its job does not fit while no call is under way whose end could make room.
    """
    if not claimed:
        return set()
    by_run = defaultdict(list)
    for job, cost in claimed:
        by_run[job.arm.run_id].append((job, cost))
    granted, refused, reasons = [], set(), {}
    for run_id, its in by_run.items():
        budget, spent, reserved = _standing(conn, run_id)
        for job, cost in its:
            if not cost or spent + reserved + cost <= budget:
                reserved += cost
                granted.append({"job": job.id, "cost": cost})
                continue
            refused.add(job.id)
            if math.isinf(cost):
                reasons[job.arm.id] = NO_PRICES
            elif not reserved:
                reasons[job.arm.id] = (
                    f"{spent:.6g} of the budget of {budget:.6g} is used, and the next call could cost up to "
                    f"{cost:.3g}. Raise the budget to go on."
                )
    if granted:
        conn.execute(
            update(jobs).where(jobs.c.id == bindparam("job")).values(reserved=bindparam("cost")), granted
        )
    conn.execute(update(jobs).where(among(jobs.c.id, refused)).values(worker=None))
    for arm_id, reason in sorted(reasons.items()):
        conn.execute(update(arms).where(arms.c.id == arm_id).values(paused=reason))
    return refused


def _standing(conn: Connection, run_id: int) -> tuple[float, float, float]:
    """One statement, so that a job which ends meanwhile is counted as either reserved or spent."""
    its_arms = arms.c.run_id == run_id
    spent = select(func.sum(arms.c.cost + arms.c.forfeited)).where(its_arms)
    # The arm is looked up for each held job, because a join would read all of the run's jobs.
    run_of_job = select(arms.c.run_id).where(arms.c.id == jobs.c.arm_id).scalar_subquery()
    reserved = select(func.sum(jobs.c.reserved)).where(jobs.c.worker.is_not(None), run_of_job == run_id)
    query = select(runs.c.budget, spent.scalar_subquery(), reserved.scalar_subquery())
    row = conn.execute(query.where(runs.c.id == run_id)).one()
    return math.inf if row[0] is None else row[0], row[1], row[2] or 0.0


def reserved_by_arm(conn: Connection, ids: Collection[int]) -> dict[int, float]:
    """What is reserved for these jobs. It is forfeited when nobody can tell what their calls cost."""
    if not ids:
        return {}
    query = select(jobs.c.arm_id, func.sum(jobs.c.reserved)).where(among(jobs.c.id, ids), jobs.c.reserved > 0)
    return dict(conn.execute(query.group_by(jobs.c.arm_id)).all())
