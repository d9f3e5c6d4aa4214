"""A job's life: found, claimed, and ended or given back.

Statements that run for every batch are built once: building one costs more than running it.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, literal_column, or_, select, tuple_, update

from wuglab.db.sql import Packed, among_given, fetch_packed, insert_rows, now, storable
from wuglab.jobs import Arm, Done, Failed, Job, JobState, Outcome, Postponed, Response, RunName, RunState
from wuglab.schema.jobs import arms, failed_attempts, jobs, responses, runs
from wuglab.store.budgets import lock_budgets, reserved_by_arm
from wuglab.store.processes import LIVE_IDS
from wuglab.store.runs import ARMS, RUN_STATE, UNFINISHED

# Written into the statement, because a partial index does not serve a parameter.
IS_OPEN = jobs.c.state == literal_column(f"'{JobState.OPEN}'")
IS_FAILED = jobs.c.state == literal_column(f"'{JobState.FAILED}'")
WORKER_DIED = "its worker stopped before the job was done"
GAINS = ("done", "failed", "input_tokens", "output_tokens", "cost", "forfeited", "revision")

_ACTIVE_ARMS = ARMS.where(UNFINISHED, arms.c.paused.is_(None), RUN_STATE == RunState.ACTIVE)
_ACTIVE_ARMS_OF_RUNS = _ACTIVE_ARMS.where(tuple_(runs.c.kind, runs.c.name).in_(bindparam("runs")))
# The open jobs among `ids`, locked in one order, so that two workers cannot deadlock. Said this way, the
# state matches no partial index, which leaves the planner with the primary key.
_LOCKED = (
    select(jobs.c.id)
    .where(among_given(jobs.c.id, "ids"), jobs.c.state != JobState.DONE, jobs.c.state != JobState.FAILED)
    .order_by(jobs.c.id)
    .with_for_update(key_share=True)
)
_HOLDERS = Packed(_LOCKED.add_columns(jobs.c.worker))
_FREE = Packed(
    _LOCKED.add_columns(*jobs.c["arm_id", "subject_id", "sample", "attempts"]).where(
        or_(jobs.c.worker.is_(None), jobs.c.worker == bindparam("worker")), jobs.c.available_at <= now()
    )
)
_UPDATE = update(jobs).where(among_given(jobs.c.id, "ids"))
_ADD_GAINS = (
    update(arms)
    .where(arms.c.id == bindparam("arm"))
    .values({name: arms.c[name] + bindparam(f"more_{name}") for name in GAINS})
)


def active_arms(conn: Connection, only_runs: Collection[RunName] | None = None) -> list[Arm]:
    """The arms with work that may be done now."""
    query = _ACTIVE_ARMS if only_runs is None else _ACTIVE_ARMS_OF_RUNS
    return [Arm(*row) for row in conn.execute(query, {"runs": list(only_runs or ())})]


def waiting_jobs(conn: Connection, arm_id: int, after: int, limit: int) -> list[int]:
    query = (
        select(jobs.c.id)
        .where(jobs.c.arm_id == arm_id, IS_OPEN, jobs.c.id > after)
        .where(jobs.c.worker.is_(None), jobs.c.available_at <= now())
        .order_by(jobs.c.id)
        .limit(limit)
    )
    return sorted(job_id for (job_id,) in fetch_packed(conn, query))


def claim_jobs(conn: Connection, worker: str, model: str, ids: Collection[int]) -> list[Job]:
    """Take those of `ids` that are free. A worker that missed the reply can ask again, and gets the same."""
    active = {arm.id: arm for arm in active_arms(conn) if arm.model == model}
    if budgeted := {arm.run_id for arm in active.values() if arm.budget is not None}:
        lock_budgets(conn, budgeted)
    free = _FREE.fetch(conn, ids=list(ids), worker=worker)
    claimed = [
        Job(job_id, active[arm_id], subject_id, sample, attempts)
        for job_id, arm_id, subject_id, sample, attempts in sorted(free)
        if arm_id in active
    ]
    _update(conn, [job.id for job in claimed], worker=worker, reserved=None)
    return claimed


def end_jobs(conn: Connection, worker: str, outcomes: Sequence[tuple[Job, Outcome]]) -> set[int]:
    """Store outcomes, and return the ids of the jobs that these ended.

    The first response to arrive is the job's only one, even from a worker whose lease ran out: it is
    paid for. A failure counts only while its worker still holds the job.
    """
    held = _HOLDERS.fetch(conn, ids=[job.id for job, _ in outcomes])
    holders = {row[0]: row[1] for row in held}
    done: list[tuple[Job, Response | None]] = []
    setbacks: list[tuple[Job, Failed | Postponed]] = []
    for job, outcome in outcomes:
        if isinstance(outcome, Done):
            if job.id in holders:
                done.append((job, outcome.response))
        elif holders.get(job.id) == worker:
            setbacks.append((job, outcome))
    failed = [job for job, outcome in setbacks if isinstance(outcome, Failed)]
    # A job that was taken over may be under way a second time.
    lost = [job.id for job, outcome in setbacks if outcome.billable]
    lost += [job.id for job, _ in done if holders[job.id] not in (worker, None)]
    forfeited = reserved_by_arm(conn, lost)
    _update(conn, [job.id for job, _ in done], state=JobState.DONE, worker=None, error=None)
    insert_rows(conn, responses, (_response_row(job, response) for job, response in done if response))
    _store_setbacks(conn, setbacks)
    _add_to_counters(conn, done, failed, forfeited)
    return {job.id for job, _ in done} | {job.id for job in failed}


def _update(conn: Connection, ids: list[int], **values: Any) -> None:
    if ids:
        conn.execute(_UPDATE.values(**values), {"ids": ids})


def _response_row(job: Job, response: Response) -> dict[str, Any]:
    return {
        "job_id": job.id,
        "prompt": response.prompt,
        "parameters": response.parameters,
        "text": response.text,
        "finish": response.finish,
        "model_version": response.model_version,
        "input_tokens": response.input_tokens,
        "output_tokens": response.output_tokens,
        "raw": response.raw,
    }


def _store_setbacks(conn: Connection, setbacks: Sequence[tuple[Job, Failed | Postponed]]) -> None:
    alike = defaultdict(list)
    for job, outcome in setbacks:
        alike[outcome].append(job.id)
    for outcome, ids in alike.items():
        values: dict[str, Any] = (
            {"state": JobState.FAILED}
            if isinstance(outcome, Failed)
            else {"available_at": now() + outcome.seconds}
        )
        if outcome.error is not None:
            error = storable(outcome.error)
            values |= {"error": error, "attempts": jobs.c.attempts + 1}
            insert_rows(conn, failed_attempts, ({"job_id": job_id, "error": error} for job_id in ids))
        _update(conn, ids, worker=None, **values)


def _add_to_counters(
    conn: Connection,
    done: Sequence[tuple[Job, Response | None]],
    failed: Sequence[Job],
    forfeited: Mapping[int, float],
) -> None:
    gains: dict[int, dict[str, float]] = defaultdict(lambda: dict.fromkeys(GAINS, 0))
    for job, response in done:
        gain = gains[job.arm.id]
        gain["done"] += 1
        if response:
            gain["input_tokens"] += response.input_tokens or 0
            gain["output_tokens"] += response.output_tokens or 0
            gain["cost"] += response.cost
    for job in failed:
        gains[job.arm.id]["failed"] += 1
    for arm_id, amount in forfeited.items():
        gains[arm_id]["forfeited"] = amount
    for arm_id, gain in sorted(gains.items()):
        gain["revision"] = 1
        conn.execute(_ADD_GAINS, {"arm": arm_id, **{f"more_{name}": more for name, more in gain.items()}})


def free_abandoned_jobs(conn: Connection) -> None:
    """Give back the jobs of workers whose lease ran out. That is an attempt: the job may be the cause."""
    abandoned = (
        select(jobs.c.id)
        .where(jobs.c.worker.is_not(None), jobs.c.worker.not_in(LIVE_IDS))
        .with_for_update(key_share=True, skip_locked=True)
    )
    ids = [job_id for (job_id,) in fetch_packed(conn, abandoned)]
    _update(conn, ids, worker=None, attempts=jobs.c.attempts + 1, error=WORKER_DIED)
    _add_to_counters(conn, [], [], reserved_by_arm(conn, ids))
