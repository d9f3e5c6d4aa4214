"""A judgment keeps the rows of ratings tables that it was made from."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("judgments", sa.Column("table_rows", sa.JSON(), nullable=False, server_default="[]"))
