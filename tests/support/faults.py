"""Feeding the services while breaking them, then comparing them with an embedded run."""

import asyncio
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

from denyut.clock import Clock
from denyut.health import through_outages
from denyut.kafka import topics
from denyut.kafka.producer import Producer
from denyut.news_files import NewsFile
from denyut_app.demo.site import SampleSite, sample_articles, serve
from scripts.local_services import Kafka, Redis
from tests.support.cluster import STAGES, Cluster
from tests.support.command import Denyut, wait_for
from tests.support.news import counts_in, write_jsonl
from tests.support.sites import write_sources

_TRICKLE_S, _TRICKLE_STEPS = 2, 40
POISONS = (
    b"\xff not JSON",
    b'{"version": 2}',
    b'{"text": "%s"}' % (b"x" * topics.MAX_MESSAGE_BYTES),
)


class Faults:
    def __init__(self, cluster, chance):
        self.cluster, self.chance = cluster, chance
        self.poisoned = Counter()
        self.crashed = []

    def kill(self, name):
        self.cluster.kill(self.chance.choice(self.cluster.named(name)))

    def second_worker_joins_and_leaves(self):
        name = self.chance.choice(STAGES[:3])
        self.cluster.start(name).wait_for_log("is consuming")
        time.sleep(self.chance.uniform(1, 3))
        leave = self.chance.choice((self.cluster.kill, self.cluster.stop))
        leave(self.chance.choice(self.cluster.named(name)))

    def restart(self, server):
        server.kill()
        time.sleep(self.chance.uniform(0, 2))
        server.start()

    def replay_from_zero(self):
        name = self.chance.choice(STAGES)
        for worker in self.cluster.named(name):
            self.cluster.stop(worker)
        self.cluster.move(name, 0)

    def poison(self):
        topic = self.chance.choice((topics.RAW, topics.CLEAN, topics.CLASSIFIED))
        self.cluster.send(topic, *POISONS)
        self.poisoned.update(
            stage for stage, source in topics.SOURCE_OF.items() if source == topic for _ in POISONS
        )

    def all_kinds(self):
        kills = {
            f"kill -9 {name}": lambda name=name: self.kill(name) for name in ("scraper", *STAGES)
        }
        return kills | {
            "second worker joins and leaves": self.second_worker_joins_and_leaves,
            "kill -9 Kafka": lambda: self.restart(self.cluster.kafka),
            "kill -9 Redis": lambda: self.restart(self.cluster.redis),
            "Redis loses everything": self.cluster.empty_redis,
            "replay from offset zero": self.replay_from_zero,
            "poison messages": self.poison,
        }

    def supervise(self):
        """Restarts what is down, as Compose would, and notes any exit that was not ours."""
        for worker in list(self.cluster.workers):
            if worker.process.poll() is not None:
                self.crashed.append(f"{worker.name}: {worker.log.read_text()[-1500:]}")
                self.cluster.kill(worker)
        for name in ("scraper", *STAGES):
            if not self.cluster.named(name):
                self.cluster.start(name)


async def _trickle(path, settings):
    """Sends a file's rows bit by bit, as `ingest` would send them at once."""
    articles = [row.article for row in NewsFile(path, Clock().now())]
    async with Producer(settings) as producer:
        for at in range(_TRICKLE_STEPS):
            await through_outages(
                "feeding", partial(producer.send_raw, articles[at::_TRICKLE_STEPS])
            )
            await asyncio.sleep(_TRICKLE_S / _TRICKLE_STEPS)


def run_with_faults(folder, rows, fault_count, seed, say=lambda line: None):
    """Every kind of fault takes its turn, in a seeded order. Returns what was found afterwards."""
    chance, clock = random.Random(seed), Clock()
    with ExitStack() as stack:
        site = SampleSite(sample_articles(clock.now(), still_to_come=False), clock)
        sources = write_sources(folder, stack.enter_context(serve(site)), ["finance"])
        scraping = {"sources": sources, "history_days": 27, "request_interval_s": 0}
        embedded = Denyut(folder / "embedded", model="svm", **scraping)
        embedded("ingest", write_jsonl(folder / "all.jsonl", rows))
        embedded("run", "--once")

        kafka = stack.enter_context(Kafka(folder / "kafka"))
        redis = stack.enter_context(Redis(folder / "redis"))
        # Slow enough that the scraper is still at work when the faults come.
        slow = {**scraping, "request_interval_s": min(fault_count / 60, 1)}
        cluster = stack.enter_context(Cluster(folder, kafka, redis, **slow))
        cluster.start_stages()
        faults = Faults(cluster, chance)
        kinds = faults.all_kinds()
        plan = []
        while len(plan) < fault_count:
            plan += chance.sample(sorted(kinds), len(kinds))
        parts = [
            write_jsonl(folder / f"{at}.jsonl", rows[at :: fault_count or 1])
            for at in range(fault_count or 1)
        ]
        if not fault_count:
            cluster.denyut("ingest", *parts)
        for number, (kind, part) in enumerate(zip(plan[:fault_count], parts, strict=False), 1):
            faults.supervise()
            with ThreadPoolExecutor(1) as pool:
                feeding = pool.submit(asyncio.run, _trickle(part, cluster.settings))
                time.sleep(chance.uniform(0.3, _TRICKLE_S))
                say(f"fault {number}: {kind}")
                kinds[kind]()
                feeding.result()
            faults.supervise()
            # Mostly it may recover first, so that the next fault meets messages in flight.
            if chance.random() < 0.7:
                cluster.drain(timeout_s=240)

        faults.supervise()
        cluster.stop(cluster.named("scraper")[0])
        cluster.denyut("service", "scraper", "--once", env={"DENYUT_REQUEST_INTERVAL_S": "0"})
        cluster.drain(timeout_s=240)
        expected = embedded.records("signals")

        def published():
            updates = cluster.denyut.records("subscribe", "--once", "--window", "30d")
            by_sector = {one["sector"]: one for one in updates}
            return [
                {name: by_sector.get(row["sector"], {}).get(name) for name in row}
                for row in expected
            ]

        with suppress(AssertionError):
            wait_for(lambda: published() == expected, 60)
        return {
            "faults": Counter(plan[:fault_count]),
            "crashed": faults.crashed,
            "embedded": counts_in(embedded.data),
            "redis": cluster.counts(),
            "archive": counts_in(cluster.denyut.data),
            "embedded_signals": expected,
            "published_signals": published(),
            "poisoned": faults.poisoned,
            "dead": Counter(letter["stage"] for letter in cluster.denyut.records("dead", "list")),
        }
