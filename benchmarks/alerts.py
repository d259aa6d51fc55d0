"""The alerts that would have been sent, day by day, through a calm year of business headlines."""

import tempfile
from datetime import date
from pathlib import Path

from benchmarks.inputs import real
from denyut.alerts import alerts_due
from denyut.clock import days_back
from tests.support.command import Denyut
from tests.support.news import counts_in

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Denyut(scratch)("ingest", *real("news/headlines-finance-2019.parquet"), timeout=3600)
        counts = counts_in(Path(scratch))
    latest = {}
    for day in sorted(days_back(date(2019, 12, 30), date(2019, 1, 1))):
        for alert in list(alerts_due(counts, day, latest)):
            latest[alert.sector] = alert
            if alert.state == "raised":
                print(day, alert.describe())
