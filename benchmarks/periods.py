"""How often an article lands in the right quarter's workbook, and how long that takes to find."""

import csv
import random
import timeit
from pathlib import Path

import pyarrow.parquet

from benchmarks.inputs import real
from denyut.messages import MOVING, CleanArticle
from denyut.periods import period_of, quarter_of
from denyut.quarters import Quarter
from tests.support.articles import cleaned

LABELS = Path(__file__).with_name("period_labels.csv")


def rows_of(pattern: str) -> list[dict[str, str]]:
    return pyarrow.parquet.read_table(real(pattern)[0]).to_pylist()


def sample() -> dict[str, dict[str, CleanArticle]]:
    """100 articles and 100 headlines that go up or down and have a full date, by id."""
    # These are all dated the first, as only their month is known.
    month_only = {row["id"] for row in rows_of("news/headlines-detikfinance-2024-03-04.parquet")}
    rows = [
        row
        for row in rows_of("labelled/dev.parquet")
        if row["kind"] in MOVING and row["published_at"] and row["id"] not in month_only
    ]
    groups = {
        "articles": [row for row in rows if row["text"]],
        "headlines": [row for row in rows if not row["text"]],
    }
    return {
        name: {
            row["id"]: cleaned(date=row["published_at"], title=row["title"], text=row["text"])
            for row in random.Random(0).sample(group, 100)
        }
        for name, group in groups.items()
    }


def report(name: str, articles: dict[str, CleanArticle], labels: dict[str, Quarter]) -> None:
    right, right_by_day, moved, due = set(), set(), set(), set()
    for key, article in articles.items():
        found = quarter_of(article.day, period_of(article))
        published = Quarter.of(article.day)
        if found == labels[key]:
            right.add(key)
        if found != published:
            moved.add(key)
        (right_by_day if published == labels[key] else due).add(key)
    runs = timeit.repeat(lambda: list(map(period_of, articles.values())), number=1, repeat=20)
    print(
        f"{name}: {len(right)}/{len(articles)} right, {len(right_by_day)} by publication day;"
        f" moves: precision {len(moved & right)}/{len(moved)},"
        f" recall {len(due & right)}/{len(due)};"
        f" {min(runs) / len(articles) * 1e6:.0f} µs each"
    )


if __name__ == "__main__":
    with LABELS.open(encoding="utf-8") as file:
        labels = {row["id"]: Quarter.parse(row["quarter"]) for row in csv.DictReader(file)}
    groups = sample()
    groups["all"] = groups["articles"] | groups["headlines"]
    for name, articles in groups.items():
        report(name, articles, labels)
