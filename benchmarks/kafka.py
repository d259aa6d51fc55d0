"""Kafka's throughput beside the embedded run's, and the time from fetched page to signal."""

import asyncio
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.inputs import real, real_rows
from denyut.clock import Clock
from denyut.kafka import subscribe
from denyut.kafka.producer import Producer
from denyut.messages import RawArticle
from denyut.tasks import until_first_ends
from scripts.local_services import Kafka, Redis
from tests.support.cluster import Cluster
from tests.support.command import Denyut, wait_for
from tests.support.news import counts_in, write_jsonl

ITEMS = 20_000
PAGES_A_SECOND, PAGES = 10, 600


def recorded(worker):
    lines = worker.get("/metrics").text.splitlines()
    return next(float(line.split()[-1]) for line in lines if 'outcome="recorded"' in line)


def throughput(folder, kafka, redis, name, pattern):
    """From the start of `ingest` until every item is both counted and archived."""
    rows = write_jsonl(folder / "rows.jsonl", real_rows(pattern, ITEMS))
    embedded = Denyut(folder / "embedded", model="svm")
    began = time.perf_counter()
    embedded("ingest", rows)
    embedded_s = time.perf_counter() - began

    with Cluster(folder, kafka, redis) as cluster:
        *_, aggregator, archiver = cluster.start_stages()
        time.sleep(3)
        began = time.perf_counter()
        [summary] = cluster.denyut.records("ingest", rows)
        for worker in (aggregator, archiver):
            wait_for(
                lambda worker=worker: time.sleep(0.2) or recorded(worker) >= summary["sent"], 600
            )
        kafka_s = time.perf_counter() - began
        assert cluster.counts() == counts_in(embedded.data) == counts_in(cluster.denyut.data)
    print(
        f"{ITEMS:,} {name}: embedded {ITEMS / embedded_s:,.0f} a second, Kafka "
        f"{ITEMS / kafka_s:,.0f} a second ({embedded_s / kafka_s:.0%}); the counts are equal"
    )


def voting_pages():
    """A real page of 200 kB, each time with a story of its own that votes up for trade."""
    tree = LexborHTMLParser(real("pages/detik/article-news-2022-*")[0].read_text("utf-8"))
    for dated in reversed(tree.css("meta, script[type$=json], .detail__date, .date, time")):
        dated.decompose()
    for number in range(PAGES):
        tree.css_first("h1.detail__title").inner_html = f"Penjualan Mobil Naik {number} Persen"
        story = f"Penjualan mobil naik {number} persen dibanding tahun lalu."
        tree.css_first(".detail__body-text").inner_html = f"<p>{story}</p>"
        yield tree.html


async def latencies(settings):
    fetched, published, pages = [], [], list(voting_pages())

    async def send():
        async with Producer(settings, compress=True) as producer:
            began = time.perf_counter()
            for number, page in enumerate(pages):
                await asyncio.sleep(began + number / PAGES_A_SECOND - time.perf_counter())
                fetched.append(time.perf_counter())
                now, url = Clock().now(), f"https://koran.test/d-{number}/x"
                raw = RawArticle(
                    source="", url=url, pages=(page,), published_at=now, received_at=now
                )
                await producer.send_page(raw)
        await asyncio.sleep(60)
        raise TimeoutError(f"only {len(published)} of {PAGES} pages reached the signal")

    async def listen():
        async for signal in subscribe.signals(settings):
            if (signal.sector, signal.window) == ("G", "30d"):
                published.extend([time.perf_counter()] * (signal.up - len(published)))
                if signal.up == PAGES:
                    return

    await until_first_ends(send(), listen())
    return [end - start for start, end in zip(fetched, published, strict=True)]


def latency(folder, kafka, redis):
    """The n-th page is paired with the first published signal that counts n votes."""
    # A year of news behind it, so that the publisher has its usual amount to read.
    today = Clock().today()
    past = [
        {**row, "published_at": str(today - timedelta(days=31 + number % 365))}
        for number, row in enumerate(real_rows("headlines-finance-2019.parquet", 30_000))
    ]
    with Cluster(folder, kafka, redis) as cluster:
        cluster.start_stages()
        cluster.denyut("ingest", write_jsonl(folder / "past.jsonl", past))
        cluster.drain()
        taken = asyncio.run(latencies(cluster.settings))
    cuts = statistics.quantiles(taken, n=100)
    print(
        f"{PAGES} pages at {PAGES_A_SECOND} a second, to a subscriber: median {cuts[49]:.2f} s, "
        f"95th percentile {cuts[94]:.2f} s, worst {max(taken):.2f} s"
    )


def main(scratch):
    def folder():
        return Path(tempfile.mkdtemp(dir=scratch))

    with Kafka(folder()) as kafka, Redis(folder()) as redis:
        throughput(folder(), kafka, redis, "full articles", "fulltext-*")
        throughput(folder(), kafka, redis, "headlines", "headlines-finance-2019.parquet")
        latency(folder(), kafka, redis)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
