"""The rows of a workbook: xlsx, xls or ods.

A file of a few kilobytes can stand for gigabytes, by a far cell, a repeat count or one long string that
many cells share, and calamine aborts its process when memory runs out. So it gets a process of its own.
"""

import pickle
import subprocess
import sys

from wuglab.errors import TooLarge, WuglabError

MAX_SECONDS = 60

Sheets = dict[str, list[list[str]]]


def is_workbook(data: bytes) -> bool:
    """Whether `data` is a zip file, as xlsx and ods are, or an older Office file."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_sheets(data: bytes, name: str) -> Sheets:
    """The rows of each visible sheet, by the sheet's name."""
    command = [sys.executable, "-P", "-m", "wuglab.tables.sheet_loader"]
    try:
        loader = subprocess.run(
            command, input=pickle.dumps((data, name)), capture_output=True, timeout=MAX_SECONDS, check=True
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        raise TooLarge(
            f"{name} takes too much memory or time to open. Copy only the table into a new workbook, "
            'or save it as "CSV UTF-8".'
        ) from error
    result: Sheets | WuglabError = pickle.loads(loader.stdout)
    if isinstance(result, WuglabError):
        raise result
    return result
