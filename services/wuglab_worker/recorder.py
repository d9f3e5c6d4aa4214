"""Storing outcomes: whatever has gathered since the last commit goes into the next."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from wuglab.db import Database, DatabaseUnavailable
from wuglab.jobs import Done, Job, Outcome, Postponed
from wuglab.store.jobs import end_jobs
from wuglab.store.runs import pause_model
from wuglab_worker.kinds import Kinds
from wuglab_worker.kinds.base import Ended

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
GATHERING_SECONDS = 0.1
GIVEN_BACK = Postponed()


@dataclass(slots=True)
class Result:
    """A claimed job. Unless it gets another outcome, it is given back."""

    job: Job
    task: Any
    claimed_at: float
    on_stored: Callable[[list["Result"]], None]
    outcome: Outcome = GIVEN_BACK
    has_run: bool = False
    pause: str | None = None  # why the job's model must be paused


class Recorder:
    def __init__(self, db: Database, worker: str, kinds: Kinds) -> None:
        self._db, self._worker, self._kinds = db, worker, kinds
        self._gathered: list[Result] = []
        self._added = asyncio.Event()
        self._finishing = False

    def add(self, result: Result, *, urgent: bool = True) -> None:
        """A result that holds nothing up waits a moment for others, since a commit costs ten calls' CPU."""
        self._gathered.append(result)
        if urgent:
            self._added.set()
        elif len(self._gathered) == 1:
            asyncio.get_running_loop().call_later(GATHERING_SECONDS, self._added.set)

    def finish(self) -> None:
        """Make `run` return once all is stored."""
        self._finishing = True
        self._added.set()

    async def run(self) -> None:
        while self._gathered or not self._finishing:
            await self._added.wait()
            self._added.clear()
            batch, self._gathered = self._gathered, []
            if batch:
                await self._commit(batch)
            by_lane = defaultdict(list)
            for result in batch:
                by_lane[result.on_stored].append(result)
            for on_stored, results in by_lane.items():
                on_stored(results)
            if self._finishing:
                self._added.set()

    async def _commit(self, batch: Sequence[Result], derive: bool = True) -> None:
        """These responses are paid for. They wait out any outage, and one faulty result loses no other."""
        warned = False
        while True:
            try:
                return await asyncio.to_thread(self._db.writing, self._store, batch, derive)
            except DatabaseUnavailable as error:
                if not warned:
                    log.warning("holding responses until they can be stored", extra={"error": str(error)})
                warned = True
                await asyncio.sleep(RETRY_SECONDS)
            except Exception:
                if len(batch) > 1:
                    for result in batch:
                        await self._commit([result])
                    return None
                log.exception("could not store a result in full", extra={"job": batch[0].job.id})
                return await self._commit(batch, derive=False) if derive else None

    def _store(self, conn: Connection, batch: Sequence[Result], derive: bool) -> None:
        ended_ids = end_jobs(conn, self._worker, [(result.job, result.outcome) for result in batch])
        for model, reason in {each.job.arm.model: each.pause for each in batch if each.pause}.items():
            pause_model(conn, model, reason)
        by_kind = defaultdict(list)
        for result in batch:
            if derive and result.job.id in ended_ids:
                by_kind[result.job.arm.kind].append(_ended(result))
        for kind, ended in by_kind.items():
            self._kinds[kind].store(conn, ended)


def _ended(result: Result) -> Ended[Any]:
    if isinstance(result.outcome, Done):
        return Ended(result.job, result.task, result.outcome.response, failed=False)
    return Ended(result.job, result.task, None, failed=True)
