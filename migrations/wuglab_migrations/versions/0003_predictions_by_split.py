"""Without this index, deleting a grid reads every other grid's predictions once for each of its splits."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_index("ix_probe_predictions_split_id", "probe_predictions", ["split_id"])
