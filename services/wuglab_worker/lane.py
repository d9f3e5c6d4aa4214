"""One model's jobs in one worker, from the queue to the recorder."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

import prometheus_client
from sqlalchemy import Connection

from wuglab.db import DatabaseUnavailable
from wuglab.dispatch import JOBS_PER_MESSAGE
from wuglab.jobs import Arm, Job, Postponed
from wuglab.lease import Lease
from wuglab.store.budgets import reserve
from wuglab.store.jobs import claim_jobs
from wuglab.web.context import Context
from wuglab_worker.attempts import attempt
from wuglab_worker.errors import ModelUnusable, ReplyLost, TryAgain
from wuglab_worker.inbox import HOLD_SECONDS, Inbox
from wuglab_worker.kinds import Kinds
from wuglab_worker.models.base import Model
from wuglab_worker.rates import Rates
from wuglab_worker.recorder import RETRY_SECONDS, Recorder, Result

BUDGET_WAIT_SECONDS = 0.25
OUTCOMES = prometheus_client.Counter(
    "wuglab_job_outcomes", "How the claims on jobs ended", ["model", "outcome"]
)


class Lane:
    def __init__(
        self, context: Context, lease: Lease, model: Model, kinds: Kinds, recorder: Recorder
    ) -> None:
        self._db, self._lease, self._model = context.db, lease, model
        self._kinds, self._recorder = kinds, recorder
        self._ended: Counter[int] = Counter()  # jobs, by arm
        self._rates = Rates()
        self._inbox = Inbox(context.broker, model.name, prefetch=model.window // JOBS_PER_MESSAGE + 2)
        self._budgets: dict[int, float | None] = {}  # of the arms that are active
        self._held: set[int] = set()  # claimed, and the outcome not yet committed
        self._queued: deque[Result] = deque()
        self._started: set[asyncio.Task[None]] = set()
        self._has_queued, self._freed = asyncio.Event(), asyncio.Event()
        self._unusable = self._draining = False
        self._feeders = [
            asyncio.create_task(each) for each in (self._inbox.fill(), self._feed(), self._start())
        ]

    @property
    def is_idle(self) -> bool:
        return not self._held

    def status(self) -> dict[str, Any]:
        """For a run's progress. Read from the lease's thread, hence the copy."""
        return {
            "waiting": self._inbox.trouble if self.is_idle else self._model.why_waiting(),
            "rates": self._rates.read(Counter(dict(self._ended))),
        }

    def follow(self, active: Collection[Arm]) -> None:
        """Give back at once the jobs that were paused or cancelled, however long their turn would take."""
        for feeder in self._feeders:
            if feeder.done():
                feeder.result()  # a lane that has broken down must not look busy
        budgets = {arm.id: arm.budget for arm in active}
        if budgets != self._budgets:
            self._budgets = budgets
            self._give_back()

    async def drain(self) -> None:
        """Stop, once the calls under way have had their time."""
        self._draining = True
        self._freed.set()
        self._inbox.close()
        filler, feeder, starter = self._feeders
        filler.cancel()
        starter.cancel()
        self._give_back()
        # The feeder ends by itself, so that it gives back a claim that is under way.
        await asyncio.wait([*self._feeders, *self._started], timeout=self._model.drain_seconds)
        for task in (feeder, *self._started):
            task.cancel()
        await asyncio.gather(feeder, *self._started, return_exceptions=True)
        self._model.retire()

    async def _feed(self) -> None:
        while await self._inbox.wait() and (room := await self._room()):
            ids = [job_id for job_id in self._inbox.take(room) if job_id not in self._held]
            claimed_at = time.time()
            claimed, over_budget = await self._claim(ids)
            for job, task in claimed:
                self._held.add(job.id)
                self._budgets[job.arm.id] = job.arm.budget  # the claim may know of it before `follow` does
                self._queue(Result(job, task, claimed_at, self._release))
            # Commit first, then acknowledge. From here on the lease in the database answers for these jobs.
            await self._inbox.acknowledge_taken()
            if over_budget:
                await self._freed_within(BUDGET_WAIT_SECONDS)

    async def _room(self) -> int:
        """Wait until a claim is worth a transaction. The window bounds what a crash can cost."""
        window = self._model.window
        while not self._draining:
            if (room := window - len(self._held)) >= max(1, window // 4) and not self._unusable:
                return room
            await self._freed_within(HOLD_SECONDS)
            await self._inbox.let_go_of_old()
        return 0

    async def _freed_within(self, seconds: float) -> None:
        self._freed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._freed.wait()

    async def _claim(self, ids: list[int]) -> tuple[list[tuple[Job, Any]], bool]:
        def claim(conn: Connection) -> tuple[list[tuple[Job, Any]], bool]:
            loaded = self._kinds.load(conn, claim_jobs(conn, self._lease.id, self._model.name, ids))
            costs = [
                (job, self._kinds[job.arm.kind].worst_cost(job, task, self._model))
                for job, task in loaded
                if job.arm.budget is not None
            ]
            refused = reserve(conn, costs)
            return [(job, task) for job, task in loaded if job.id not in refused], bool(refused)

        while ids and not self._draining:
            try:
                return await asyncio.to_thread(self._db.writing, claim)
            except DatabaseUnavailable:
                await asyncio.sleep(RETRY_SECONDS)
        return [], False

    def _queue(self, result: Result) -> None:
        if self._is_wanted(result):
            self._queued.append(result)
            self._has_queued.set()
        else:
            self._recorder.add(result)

    def _is_wanted(self, result: Result) -> bool:
        """A job that was claimed under another budget has not reserved what it must."""
        arm = result.job.arm
        return not (self._unusable or self._draining) and self._budgets.get(arm.id, 0) == arm.budget

    def _give_back(self) -> None:
        """Hand the queued jobs that are no longer wanted to the recorder, which frees them."""
        queued, self._queued = self._queued, deque()
        for result in queued:
            self._queue(result)

    async def _start(self) -> None:
        """Only this loop waits for a turn. The jobs wait in the queue, which they can leave at any time."""
        while True:
            while not self._queued:
                self._has_queued.clear()
                await self._has_queued.wait()
            turn = self._model.turn()
            await turn.__aenter__()
            if self._queued:
                task = asyncio.create_task(self._work(self._queued.popleft(), turn))
                self._started.add(task)
                task.add_done_callback(self._started.discard)
            else:
                await turn.__aexit__(None, None, None)

    async def _work(self, result: Result, turn: AbstractAsyncContextManager[Any]) -> None:
        try:
            # A lease that lapsed may have given the job to another worker.
            if self._lease.has_held_since(result.claimed_at):
                result.outcome = await attempt(
                    self._kinds[result.job.arm.kind], result.job, result.task, self._model
                )
                result.has_run = True
                self._model.count_unstored(1)
        except TryAgain:
            self._queue(result)
            return
        except ModelUnusable as error:
            self._unusable, result.pause = True, str(error)
            # The call that used up the patience may be billed like those before it.
            result.outcome = Postponed(billable=isinstance(error.__context__, ReplyLost))
            self._give_back()
        except asyncio.CancelledError:
            result.outcome = Postponed(billable=True)
        finally:
            await turn.__aexit__(None, None, None)
        self._recorder.add(result, urgent=len(self._queued) <= self._model.window // 4)

    def _release(self, results: Collection[Result]) -> None:
        self._model.count_unstored(-sum(result.has_run for result in results))
        outcomes: Counter[str] = Counter()
        for result in results:
            self._held.discard(result.job.id)
            outcomes[type(result.outcome).__name__] += 1
            self._ended[result.job.arm.id] += not isinstance(result.outcome, Postponed)
        for outcome, count in outcomes.items():
            OUTCOMES.labels(self._model.name, outcome.lower()).inc(count)
        if self._unusable and not self._held:
            self._unusable = False
            self._model.forgive()
        self._freed.set()
