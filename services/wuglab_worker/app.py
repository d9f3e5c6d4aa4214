"""The worker's parts."""

import asyncio

from wuglab.dispatch import Dispatcher
from wuglab.lease import Lease
from wuglab.web.context import Context, Service
from wuglab_worker.worker import Worker


async def work(context: Context) -> None:
    with Lease(context.db, "worker") as lease:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(Dispatcher(context.db, context.broker, lease, context.only_runs).run())
            await Worker(context, lease).run()


service = Service("worker", background=work, uses_broker=True)
