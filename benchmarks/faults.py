"""20,000 real items through the services under faults. Exits 1 unless every count is right."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import real_rows
from tests.support.faults import run_with_faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=55)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rows = real_rows("fulltext-*", 10_000) + real_rows("headlines-finance-2019.parquet", 10_000)
    with tempfile.TemporaryDirectory() as scratch:
        found = run_with_faults(
            Path(scratch),
            rows,
            arguments.faults,
            arguments.seed,
            lambda line: print(line, file=sys.stderr),
        )

    for kind, times in sorted(found["faults"].items()):
        print(f"{times:4} x {kind}")
    stories = sum(count for cell, count in found["embedded"].items() if not cell.sector)
    votes = sum(found["embedded"].values()) - stories
    print(
        f"embedded: {stories:,} stories and {votes:,} votes in {len(found['embedded']):,} counters"
    )
    checks = {
        "Redis has the embedded counts": found["redis"] == found["embedded"],
        "the archive has the embedded counts": found["archive"] == found["embedded"],
        "gdp.signals has the embedded signals": found["published_signals"]
        == found["embedded_signals"],
        f"each poison is one dead letter ({found['dead'].total()})": found["dead"]
        == found["poisoned"],
        "no service exited by itself": not found["crashed"],
    }
    for claim, holds in checks.items():
        print("ok  " if holds else "FAIL", claim)
    print(*found["crashed"], sep="\n", end="")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
