"""Writes the normals that ship, from files of business news.

python -m scripts.measure_normals FILE... > normals.json

docs/signals.md says which news the shipped ones come from.
"""

import json
import sys
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

from denyut.database import Database
from denyut.sqlite_stores import SqliteLedger
from denyut_aggregator.stage import aggregate
from denyut_app.pipeline import judge
from denyut_app.reading import Reading
from denyut_classifier.stage import load_model

# Each outlet's votes are scaled down to this, so that a user's own history soon outweighs them.
MOST_VOTES = 150


def main() -> None:
    model = load_model("transformer")
    reading = Reading([Path(name) for name in sys.argv[1:]], None, {"reserved": "reserved"})
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder)) as database:
        ledger = SqliteLedger(database)
        for _, rows in reading.batches():
            # Rows that are reserved for testing shape nothing that ships.
            aggregate(
                judge([row.article for row in rows if not row.cells.get("reserved")], model), ledger
            )
        counts = ledger.counts(date.min, date.max)
    reading.finish()
    votes: dict[str, Counter[str]] = {}
    for (_, outlet, sector, kind, timing), count in counts.items():
        if sector:
            votes.setdefault(f"{sector} {timing} {outlet}", Counter())[kind] += count
    lines = []
    for group, tally in sorted(votes.items()):
        scale = min(MOST_VOTES / tally.total(), 1)
        lines.append(
            f"{json.dumps(group)}: {[round(tally[kind] * scale) for kind in ('up', 'down')]}"
        )
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main()
