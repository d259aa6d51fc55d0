"""Invented news for tests, and the counts that a store holds."""

import json
import random
from datetime import date, datetime, timedelta

from denyut.clock import WIB
from denyut.database import Database
from denyut.sqlite_stores import SqliteLedger
from denyut_app.demo.site import sample_articles

ALL_TIME = date(1995, 1, 1), date(2100, 1, 1)


def invented_rows(count, seed=0, last_day=date(2025, 6, 30), days=60):
    """Rows of a news file, with edited versions, copies and bare headlines among them."""
    chance = random.Random(seed)
    samples = sample_articles(datetime.now(WIB), still_to_come=False)
    rows = []
    for number in range(count):
        sample = chance.choice(samples)
        day = last_day - timedelta(days=chance.randrange(days))
        row = {
            "url": f"https://finance.contoh.test/bisnis/d-{number}/berita",
            "title": f"{sample.title} ({number})",
            "text": "\n".join((*sample.paragraphs, f"Laporan nomor {number}.")),
            "date": f"{day} 00:{number % 60:02}",
        }
        twist = chance.random() if rows else 1
        if twist < 0.1:
            row["url"] = f"{chance.choice(rows).get('url') or row['url']}-disunting"
        elif twist < 0.2:
            row["text"] = f"Surabaya - {chance.choice(rows).get('text') or row['text']}"
        elif twist < 0.3:
            row = {
                name: value
                for name, value in chance.choice(rows).items()
                if name in ("title", "date")
            }
        rows.append(row)
    return rows


def write_jsonl(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path


def counts_in(folder):
    """Every counter in a data folder, by day, outlet, sector, kind and timing."""
    with Database(folder, create=False) as database:
        return dict(SqliteLedger(database).counts(*ALL_TIME))


def slump_rows(days_ago=0, what="Penjualan Mobil"):
    """Five days on which something falls everywhere, the last of them `days_ago`."""
    today = datetime.now(WIB).date()
    return [
        {
            "title": f"{what} Turun {number} Persen",
            "date": str(today - timedelta(days=days_ago + number % 5)),
        }
        for number in range(60)
    ]


def quiet_rows():
    """Forty collected days with no vote, for a turn to stand out from."""
    today = datetime.now(WIB).date()
    return [
        {"title": "Polisi Tangkap Pencuri", "date": str(today - timedelta(days=ago))}
        for ago in range(40)
    ]
