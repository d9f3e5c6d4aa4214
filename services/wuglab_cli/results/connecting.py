"""Connecting for a command that waits for an analysis."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from wuglab_cli.connect import connect

if TYPE_CHECKING:
    from wuglab.client import Client


def connect_for_analysis(url: str | None, token: str | None) -> AbstractContextManager["Client"]:
    """The subprocess starts first, and imports its libraries while this process imports the service."""
    if not url:
        from wuglab_stats.analyst import analysts

        analysts.warm_up()
    return connect(url, token, "stats")
