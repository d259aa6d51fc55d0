"""Joins the shipped model's labels to their text, and holds some days out for validation.

python -m scripts.training_rows DATA_FOLDER OUTPUT_FOLDER
"""

import csv
import json
import sys
import zlib
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

Row = dict[str, Any]

OURS = Path(__file__).parents[1] / "training"
COLUMNS = ("title", "text", "outlet", "kind", "subsectors", "timing", "basis", "stratum")
ONE_DAY_IN = 18


def our_rows(name: str) -> list[Row]:
    with (OURS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def with_text(labels: list[Row], news: Path) -> list[Row]:
    wanted = [("id", "in", [row["id"] for row in labels]), ("reserved", "=", False)]
    found = {
        row["id"]: row
        for path in sorted(news.glob("*.parquet"))
        for row in pq.read_table(path, filters=wanted).to_pylist()
    }
    return [found[row["id"]] | row for row in labels]


def is_validation(row: Row) -> bool:
    """By whole days, since one event's headlines resemble each other."""
    day = row["published_at"] or ""
    return len(day) == len("2026-01-31") and zlib.crc32(day.encode()) % ONE_DAY_IN == 0


def main(data: Path, output: Path) -> None:
    first = pq.read_table(data / "labelled" / "train.parquet").to_pylist()
    more = with_text(our_rows("labels.csv"), data / "news")
    # A few of the test set's excerpts are also among the labelled rows.
    lampung = pq.read_table(data / "labelled" / "lampung-sectors.parquet")["text"].to_pylist()
    tested = {text[:80] for text in lampung if text}
    first = [row for row in first if row["text"][:80] not in tested]
    parts = {
        "train": [row for row in first + more if not is_validation(row)] + our_rows("written.csv"),
        "validation": [row for row in first if is_validation(row)],
    }
    output.mkdir(parents=True, exist_ok=True)
    for name, rows in parts.items():
        with (output / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for row in rows:
                print(json.dumps({column: row.get(column) for column in COLUMNS}), file=file)
        print(name, len(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
