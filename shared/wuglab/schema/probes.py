"""Probes. A grid is a run, each of its systems is an arm, and these hold what the jobs read and write."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text, UniqueConstraint

from wuglab.schema.base import Json, created_at, metadata, reference, required_text, serial_id

# Uploaded tables and dictionaries.
probe_files = Table(
    "probe_files",
    metadata,
    Column("id", Text, primary_key=True),  # the content's SHA-256
    required_text("name"),
    created_at(),
    Column("content", LargeBinary, nullable=False),
)

# Never changed once stored.
probe_splits = Table(
    "probe_splits",
    metadata,
    serial_id(),
    reference("run_id", "runs.id", cascade=True),
    required_text("language"),
    required_text("probe"),
    Column("seed", Integer, nullable=False),
    required_text("presentation"),
    Column("definition", Json, nullable=False),
    Column("recipe", Json, nullable=False),  # all else that decided the draw
    Column("summary", Json, nullable=False),
    required_text("triples"),  # the split, as JSON
    UniqueConstraint("run_id", "language", "probe", "seed", "presentation"),
    sqlite_autoincrement=True,
)

# One system's form for one test triple. A missing answer has no row.
probe_predictions = Table(
    "probe_predictions",
    metadata,
    reference("arm_id", "arms.id", cascade=True, primary_key=True),
    reference("split_id", "probe_splits.id", cascade=True, primary_key=True, index=True),
    Column("position", Integer, primary_key=True),  # in the test, from 0
    required_text("form"),
    required_text("overlap"),
    Column("instead", Text),  # what a wrong form did; NULL for a right one
)

# The newest state of an unfinished training, from which any worker can go on.
probe_checkpoints = Table(
    "probe_checkpoints",
    metadata,
    reference("job_id", "jobs.id", cascade=True, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
