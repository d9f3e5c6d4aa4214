"""CPU time of answer extraction and of the table writer, at a usual size and at ten times that."""

import io
import random
import time
from collections.abc import Callable

import pandas as pd

from wuglab.extraction import extract_answers
from wuglab.items import Blank, Item
from wuglab.tables import csv_chunks

TEXT = "One bird, then two. 'This is a blick. Here is another. There are two of them. There are two __.'"
ITEM = Item("en", "1", "blick", TEXT, (Blank(),))
RESPONSES = {
    "a bare form": "blicks",
    "a bare form in markdown": "**Blicks.**",
    "the repeated text": TEXT.replace("__", "blicks"),
    "an explanation": 'The suitable form of "blick" is "blicks", because the sentence needs a plural.',
}


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def time_extraction(response: str, repeats: int) -> float:
    extract_answers(ITEM, response)
    return min(seconds(lambda: extract_answers(ITEM, response), repeats) for _ in range(3))


def garbage(size: int) -> str:
    pieces = [
        "blick",
        "blicks ",
        "there are two ",
        "is ",
        "or ",
        "__",
        "**",
        '"',
        "'",
        "\n",
        ". ",
        "(",
        "咕",
        "1. ",
    ]
    return "".join(random.Random(0).choices(pieces, k=size))[:size]


def time_writing(count: int) -> None:
    columns = ["language", "question", "blank", "model", "sample", "answer", "status", "correct", "source"]
    rows = [
        ("de", str(n % 500), 1, "lab/m", n % 5, f"Wüg{n % 9000}", "answered", 1, "key") for n in range(count)
    ]
    ours = seconds(lambda: sum(map(len, csv_chunks(columns, rows))))
    peer = seconds(lambda: pd.DataFrame(rows, columns=columns).to_csv(io.BytesIO(), index=False))
    print(f"| write {count:,} rows as CSV | {ours:.2f} s (pandas, unguarded: {peer:.2f} s) |")


def main() -> None:
    print("| job | CPU time |\n| --- | --- |")
    for name, response in RESPONSES.items():
        print(f"| extract from {name} | {time_extraction(response, 1000) * 1e6:.0f} µs |")
    for size in (10_000, 100_000):
        print(
            f"| extract from {size // 1000} kB of noise | {time_extraction(garbage(size), 1) * 1e3:.0f} ms |"
        )
    for count in (100_000, 1_000_000):
        time_writing(count)


if __name__ == "__main__":
    main()
