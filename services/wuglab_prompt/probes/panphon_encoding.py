"""Epitran's panphon 0.22 opens its UTF-8 tables in the system's encoding and fails on Windows."""

from importlib.resources import files
from typing import Any

from panphon import featuretable


class _Utf8Resource:
    def __init__(self, resource: Any) -> None:
        self._resource = resource

    def joinpath(self, name: str) -> "_Utf8Resource":
        return _Utf8Resource(self._resource.joinpath(name))

    def open(self, mode: str = "r", **_: Any) -> Any:
        return self._resource.open(mode, encoding="utf-8")


def read_tables_as_utf8() -> None:
    featuretable.files = lambda package: _Utf8Resource(files(package))
