"""Sends a file that is made while it is sent."""

import io
from collections.abc import Generator
from itertools import chain
from typing import Any

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "tex": "application/x-tex",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "html": "text/html; charset=utf-8",
    "zip": "application/zip",
}


class Outbox(io.RawIOBase):
    """A file for a library to write to, whose bytes are taken away as they come."""

    def __init__(self) -> None:
        self._waiting = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self._waiting = self._waiting, bytearray()
        return bytes(taken)


class Download(StreamingResponse):
    """The first piece is made at once, so that an unknown study is a 404 and not a broken file."""

    def __init__(self, pieces: Generator[bytes], ending: str) -> None:
        super().__init__(chain([next(pieces, b"")], pieces), media_type=MEDIA_TYPES[ending])
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._pieces.close()  # or a caller who hung up would keep its database connection
