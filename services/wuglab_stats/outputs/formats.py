"""Writes tidy data as CSV, JSON Lines or Parquet, piece by piece."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Literal

import orjson

from wuglab.tables import csv_chunks
from wuglab_stats.outputs.downloads import Outbox
from wuglab_stats.queries.tidy import ROWS_PER_BATCH, Tidy

DataFormat = Literal["csv", "jsonl", "parquet"]

BYTES_PER_ROW_GROUP = 4 * 2**20


def _csv(data: Tidy) -> Iterator[bytes]:
    return csv_chunks(list(data.columns), data.rows)


def _json_lines(data: Tidy) -> Iterator[bytes]:
    while batch := list(islice(data.rows, ROWS_PER_BATCH)):
        records = (dict(zip(data.columns, row, strict=True)) for row in batch)
        yield b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


def _parquet(data: Tidy) -> Iterator[bytes]:
    """By way of JSON, because Arrow imports all of pandas as soon as it is handed a Python list."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own allocator holds on to more
    import pyarrow as pa
    from pyarrow.json import ParseOptions, ReadOptions, read_json
    from pyarrow.parquet import ParquetWriter

    types = {str: pa.string(), int: pa.int64(), float: pa.float64()}
    schema = pa.schema({name: types[kind] for name, kind in data.columns.items()})
    outbox, group = Outbox(), []
    with ParquetWriter(outbox, schema, compression="zstd") as writer:
        for lines in _json_lines(data):
            in_one_block = ReadOptions(use_threads=False, block_size=len(lines))
            group.append(read_json(pa.BufferReader(lines), in_one_block, ParseOptions(schema)))
            if sum(each.nbytes for each in group) > BYTES_PER_ROW_GROUP:
                writer.write_table(pa.concat_tables(group))
                group.clear()
                yield outbox.take()
        if group:
            writer.write_table(pa.concat_tables(group))
    yield outbox.take()


WRITERS: dict[DataFormat, Callable[[Tidy], Iterator[bytes]]] = {
    "csv": _csv,
    "jsonl": _json_lines,
    "parquet": _parquet,
}
