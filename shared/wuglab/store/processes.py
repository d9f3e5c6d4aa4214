"""Which workers and prompt services are alive."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, select

from wuglab.db.sql import now, upsert
from wuglab.schema.jobs import processes

FORGOTTEN_AFTER_SECONDS = 3600
LIVE_IDS = select(processes.c.id).where(processes.c.lease_until > now())


@dataclass(frozen=True, slots=True)
class Process:
    """A worker's `status` has an entry for each model with work: see `wuglab.progress`."""

    id: str
    role: str
    status: dict[str, Any]


def live_processes(conn: Connection) -> list[Process]:
    query = LIVE_IDS.add_columns(*processes.c["role", "status"])
    return [Process(*row) for row in conn.execute(query.order_by(processes.c.id))]


def renew_lease(conn: Connection, process: Process, seconds: float) -> list[Process]:
    values = {"lease_until": now() + seconds, "status": process.status}
    insert = upsert(conn, processes).values(id=process.id, role=process.role, **values)
    conn.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))
    return live_processes(conn)


def end_lease(conn: Connection, process_id: str) -> None:
    long_dead = processes.c.lease_until < now() - FORGOTTEN_AFTER_SECONDS
    conn.execute(delete(processes).where((processes.c.id == process_id) | long_dead))
