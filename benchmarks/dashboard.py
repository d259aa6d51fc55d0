"""Every page and API call on all of data/news, while `denyut ingest` writes to the same folder."""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.embedded import timed
from benchmarks.inputs import real, real_rows
from denyut.regions import REGIONS
from denyut.sector_names import SECTOR_NAMES
from tests.support.command import Denyut, wait_for
from tests.support.dashboard import served
from tests.support.news import write_jsonl

ROUNDS = 40
WORDS = ("yang", "di", "harga", "bank", "ekspor kopi", "phk", "pertumbuhan ekonomi", "lampung")
BUSY_QUARTERS = ("2019Q3", "2020Q2", "2025Q4", "2026Q1", "2026Q2")
PAGES = ("overview", "evidence", "prices", "review", "downloads", "sources", "start")


def choices(chance):
    """A day in a well-filled quarter, and the rest at random."""
    quarter = chance.choice(BUSY_QUARTERS)
    day = date(int(quarter[:4]), 3 * int(quarter[-1]), chance.randint(1, 30))
    region = chance.choice([code for code in REGIONS if len(code) == 2])
    return quarter, day, region, chance.choice(list(SECTOR_NAMES))


def reads(chance):
    quarter, day, region, sector = choices(chance)
    moving, month = "articles?kind=up&kind=down", f"from={day - timedelta(days=29)}&to={day}"
    return {
        **{name: name for name in ("status", "sectors", "regions", "alerts", "sources", "jobs")},
        "signals": f"signals?as_of={day}",
        "signals of a region": f"signals?as_of={day}&region={region}&window=90d",
        "history": f"history?as_of={day}",
        "history of a region": f"history?as_of={day}&region={region}",
        "evidence, unfiltered": f"{moving}&offset={chance.randrange(1000)}",
        "evidence of a number": f"{moving}&sector={sector}&{month}",
        "evidence of a quarter": f"{moving}&quarter={quarter}&region={region}",
        "every kind, unfiltered": "articles",
        "every kind, of a region": f"articles?region={region}",
        "search": f"{moving}&search={chance.choice(WORDS)}",
        "search, every kind": f"articles?search={chance.choice(WORDS)}",
        "prices": f"articles?kind=price&sector={sector}",
        "review queue": "articles?doubtful=true",
        "corrected": "articles?corrected=true",
    }


def time_api(api, chance, seconds):
    def call(name, method, path, **options):
        began = time.perf_counter()
        answer = api.request(method, path, **options).raise_for_status()
        seconds[name].append(time.perf_counter() - began)
        return answer.json()

    for name, path in reads(chance).items():
        answer = call(name, "GET", path)
        if name == "evidence, unfiltered":
            chosen = {"id": answer["articles"][0]["id"]}
    call("one article", "GET", "article", params=chosen)
    call("correct", "PUT", "correction", params=chosen, json={"kind": "off_topic"})
    call("undo", "DELETE", "correction", params=chosen)


def time_pages(page, chance, seconds):
    """From a click until the page's content is in place. The overview's chart and alerts follow."""
    quarter, day, region, _ = choices(chance)
    for name in PAGES:
        view = f"as_of={day}" if name == "overview" else f"quarter={quarter}&region={region}"
        taken = page.evaluate(
            """(address) => new Promise((done) => {
                const began = performance.now();
                new MutationObserver(() => done(performance.now() - began))
                    .observe(document.getElementById("page"), {childList: true});
                location.hash = address;
            })""",
            f"#/{name}?{view}",
        )
        if name == "overview":
            page.wait_for_selector(".chart svg")
            page.wait_for_selector(".stack .card:nth-child(2) div > *")
        seconds[f"page: {name}"].append(taken / 1000)


def more_news(folder):
    """Real headlines under new dates, so that each is a new article."""
    rows = real_rows("headlines-*", 200_000)
    day = date(2023, 1, 1) + timedelta(days=random.randrange(300))
    return write_jsonl(
        folder / "more.jsonl", [{"title": row["title"], "date": str(day)} for row in rows]
    )


def main(folder, data):
    denyut, chance, seconds = Denyut(data or folder / "data"), random.Random(0), defaultdict(list)
    if not denyut.data.exists():
        denyut("ingest", *real("news/*"), "--model", "svm", timeout=3600)
    with served(denyut) as api, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(str(api.base_url.join("/#/overview")))
        page.wait_for_selector(".chart svg")
        stories = api.get("articles").json()["total"]
        ingest = denyut.start("ingest", more_news(folder))
        try:
            wait_for(lambda: api.get("articles").json()["total"] > stories)
            for _ in range(ROUNDS):
                time_api(api, chance, seconds)
                time_pages(page, chance, seconds)
            page.close()
            exports = {
                quarter: timed(
                    denyut, "export", "--quarter", quarter, "--output", folder / "a.xlsx"
                )
                for quarter in BUSY_QUARTERS
            }
            assert ingest.poll() is None, "the ingest ended before the measuring did"
        finally:
            ingest.terminate()
            ingest.wait()
        added = api.get("articles").json()["total"] - stories

    print(f"{stories:,} stories, and {added:,} more ingested meanwhile; {ROUNDS} calls of each")
    print(f"  {'milliseconds':28}{'median':>8}{'95th':>8}")
    for name, taken in seconds.items():
        slow = statistics.quantiles(taken, n=20, method="inclusive")[-1]
        print(f"  {name:28}{1000 * statistics.median(taken):8.0f}{1000 * slow:8.0f}")
    for quarter, (taken, _) in exports.items():
        print(f"  denyut export --quarter {quarter} {taken:5.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="keep the archive here, and reuse it")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().data)
