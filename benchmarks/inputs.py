"""Real news for the benchmarks, read from ../shared/data."""

import random
import sys
from pathlib import Path

import pyarrow.parquet

from tests.support.command import REAL_DATA


def real(pattern: str) -> list[Path]:
    return sorted(REAL_DATA.glob(pattern)) or sys.exit(f"needs {REAL_DATA / pattern}")


def real_rows(pattern: str, count: int | None = None) -> list[dict[str, str]]:
    """A seeded sample of the rows of the files in news/ that match."""
    columns = ["published_at", "outlet", "title", "text", "url"]
    tables = (pyarrow.parquet.read_table(path, columns=columns) for path in real(f"news/{pattern}"))
    rows = [row for table in tables for row in table.to_pylist()]
    return random.Random(0).sample(rows, count or len(rows))
