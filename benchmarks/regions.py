"""The region tagger's recall on Lampung's news, precision on national news, and speed."""

import csv
import time
from collections.abc import Iterable
from pathlib import Path

import pyarrow.parquet

from benchmarks.inputs import real
from denyut.messages import CleanArticle
from denyut.region_tags import RegionTagger
from denyut.regions import REGIONS, find_region
from tests.support.articles import cleaned

LABELS = Path(__file__).with_name("region_labels.csv")


def share(hits: Iterable[bool]) -> str:
    hits = list(hits)
    return f"{sum(hits) / len(hits):.1%} ({sum(hits):,} of {len(hits):,})"


def recall(tagger: RegionTagger) -> None:
    rows = pyarrow.parquet.read_table(*real("labelled/lampung-sectors.parquet")).to_pylist()
    codes = {name: find_region(name).code for name in {row["regency"] for row in rows}}
    for given, columns in (("text alone", ["text"]), ("text and url", ["text", "url"])):
        tags = [tagger.tag(cleaned(**{name: row[name] or "" for name in columns})) for row in rows]
        hits = (codes[row["regency"]] in found for row, found in zip(rows, tags, strict=True))
        regencies = sum(len(code) == 4 for found in tags for code in found) / len(rows)
        print(f"Lampung, {given}: {share(hits)}, with {regencies:.2f} regencies a row")


def judged_items(ids: set[str]) -> dict[str, CleanArticle]:
    return {
        row["id"]: cleaned(
            channel=row["section"],
            **{name: row[name] for name in ("title", "text", "url", "outlet")},
        )
        for path in real("news/*.parquet")
        for row in pyarrow.parquet.read_table(path, filters=[("id", "in", ids)]).to_pylist()
    }


def precision_and_speed(tagger: RegionTagger) -> None:
    with LABELS.open(encoding="utf-8") as file:
        right = {
            (row["id"], row["code"]): row["verdict"] == "right" for row in csv.DictReader(file)
        }
    items = judged_items({item for item, _ in right})
    tags = {(item, code) for item, article in items.items() for code in tagger.tag(article)}
    if tags != right.keys():
        changed = len(tags ^ right.keys())
        print(f"{changed} tags differ from those judged: draw and judge a new sample")
        return

    print(f"National, all tags of {len(items)} items: {share(right.values())}")
    for kind, has_text in (("articles", True), ("headlines", False)):
        articles = [article for article in items.values() if bool(article.text) == has_text]
        verdicts = (ok for (item, _), ok in right.items() if bool(items[item].text) == has_text)
        print(f"  {kind}: {share(verdicts)}, {microseconds(tagger, articles):.0f} µs each")
    for kind, digits in (("provinces", 2), ("regencies and cities", 4)):
        print(f"  {kind}: {share(ok for (_, code), ok in right.items() if len(code) == digits)}")
    # A bare "Bogor" tags the city and the regency, and the story is seldom about both.
    places = {
        (item, len(code), REGIONS[code].bare_name) for (item, code), ok in right.items() if ok
    }
    print(f"  with one of each city and regency pair as wrong: {len(places) / len(right):.1%}")


def microseconds(tagger: RegionTagger, articles: list[CleanArticle], rounds: int = 20) -> float:
    started = time.process_time()
    for article in articles * rounds:
        tagger.tag(article)
    return (time.process_time() - started) / (len(articles) * rounds) * 1e6


if __name__ == "__main__":
    recall(RegionTagger())
    precision_and_speed(RegionTagger())
