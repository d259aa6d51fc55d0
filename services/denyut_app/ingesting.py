"""Files into the embedded pipeline or onto Kafka, and the summary of each."""

import asyncio
from collections import Counter, defaultdict
from pathlib import Path

from denyut.database import Database
from denyut.settings import Settings
from denyut_app.output import Format, write_records
from denyut_app.reading import Reading
from denyut_app.terminal import progress


def ingest_embedded(reading: Reading, settings: Settings, form: Format) -> None:
    from denyut_app.pipeline import judge, mend_archive, record
    from denyut_classifier.fallback import ModelWithFallback

    model = ModelWithFallback(settings.model)
    stored: Counter[Path] = Counter()
    set_aside: defaultdict[Path, Counter[str]] = defaultdict(Counter)
    with Database(settings.data) as database:
        for path, rows in reading.batches():
            articles = judge([row.article for row in rows], model)
            stored[path] += record(articles, database)
            # Without the value that a reason quotes, so that like reasons add up.
            reasons = (one.set_aside.partition(" '")[0] for one in articles if one.set_aside)
            set_aside[path].update(reasons)
        with progress("Judging again") as update:
            for done, total in mend_archive(database, model):
                update(done, total)
    summaries = (
        {
            **reading.summary(path),
            "new_or_updated": stored[path],
            "set_aside": set_aside[path].total(),
            "reasons": [f"{why} ({count})" for why, count in set_aside[path].most_common()],
        }
        for path in reading.rows
    )
    write_records(
        summaries, form, ("file", "rows", "bad_rows", "new_or_updated", "set_aside", "reasons")
    )


def ingest_onto_kafka(reading: Reading, settings: Settings, form: Format) -> None:
    from denyut.kafka.producer import Producer

    sent: Counter[Path] = Counter()

    async def send_all() -> None:
        async with Producer(settings) as producer:
            for path, rows in reading.batches():
                await producer.send_raw(row.article for row in rows)
                sent[path] += len(rows)

    asyncio.run(send_all())
    summaries = ({**reading.summary(path), "sent": sent[path]} for path in reading.rows)
    write_records(summaries, form, ("file", "rows", "bad_rows", "sent"))
