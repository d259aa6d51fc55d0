"""Denyut's services as real processes, on a real Kafka and Redis, under a prefix of their own."""

import asyncio
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen, TimeoutExpired

import httpx

from denyut.errors import OutageError
from denyut.kafka import topics
from denyut.kafka.groups import move_group, position_of
from denyut.kafka.producer import Producer, Record
from denyut.kafka.reader import Reader
from denyut.redis_stores import RedisLedger, RedisServer
from denyut.settings import Settings
from scripts.local_services import free_port
from tests.support.command import Denyut, wait_for
from tests.support.news import ALL_TIME

STAGES = ("cleaner", "classifier", "aggregator", "archiver")


@dataclass
class Worker:
    name: str
    process: Popen
    port: int
    log: Path

    def get(self, path):
        return httpx.get(f"http://127.0.0.1:{self.port}{path}", trust_env=False)

    def wait_for_log(self, words):
        wait_for(lambda: words in self.log.read_text(), what=f"{words!r} in {self.log}")


class Cluster:
    def __init__(self, folder, kafka, redis, **settings):
        self.folder, self.kafka, self.redis = folder, kafka, redis
        settings = {
            "kafka": kafka.address,
            "redis": redis.url,
            "prefix": f"t{uuid.uuid4().hex[:8]}",
            "model": "svm",  # The quicker one, since these are tests of the plumbing.
            **settings,
        }
        self.settings = Settings(**settings)
        self.denyut = Denyut(folder / "archive", **settings)
        self.workers = []

    def __enter__(self):
        self.denyut("topics", "create")
        return self

    def __exit__(self, *_):
        for worker in list(self.workers):
            self.kill(worker)

    def start(self, name, *arguments, **settings):
        port = free_port()
        log = self.folder / f"{name}-{port}.log"
        env = {f"DENYUT_{key.upper()}": str(value) for key, value in settings.items()}
        with log.open("wb") as output:
            env["DENYUT_METRICS_PORT"] = str(port)
            process = self.denyut.start("service", name, *arguments, env=env, stderr=output)
        self.workers.append(Worker(name, process, port, log))
        return self.workers[-1]

    def start_stages(self, names=STAGES):
        workers = [self.start(name) for name in names]
        for worker in workers:
            worker.wait_for_log("is consuming")
        return workers

    def named(self, name):
        return [worker for worker in self.workers if worker.name == name]

    def kill(self, worker):
        worker.process.kill()
        worker.process.wait()
        self.workers.remove(worker)

    def stop(self, worker):
        """Returns the exit status after SIGTERM, or None if it had to be killed."""
        worker.process.terminate()
        with suppress(TimeoutExpired):
            worker.process.wait(30)
        status = worker.process.returncode
        self.kill(worker)
        return status

    def lag(self, stage):
        with suppress(OutageError):
            return asyncio.run(position_of(self.settings, stage)).lag
        return None

    def drain(self, stages=STAGES, timeout_s=120):
        """Waits until each stage in turn has committed all that there is."""
        for stage in stages:
            wait_for(
                lambda stage=stage: self.lag(stage) == 0, timeout_s, f"the {stage} to catch up"
            )

    def move(self, stage, offset):
        """Sets the stage's committed offset on every partition, once its workers have left."""

        def moved():
            with suppress(OutageError):
                offsets = dict.fromkeys(range(6), offset)
                asyncio.run(move_group(self.settings, stage, topics.SOURCE_OF[stage], offsets))
                return True
            return False

        wait_for(moved, what=f"the {stage}'s group to be empty")

    def counts(self):
        with RedisServer(self.settings) as server:
            return dict(RedisLedger(server).counts(*ALL_TIME))

    def empty_redis(self):
        """Loses all of this cluster's keys at one instant."""
        script = "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end"
        with RedisServer(self.settings) as server, server.client() as client:
            client.eval(script, 0, server.key("*"))

    def send(self, topic, *values):
        async def send():
            async with Producer(self.settings) as producer:
                await producer.send([Record(topic, str(at), one) for at, one in enumerate(values)])

        asyncio.run(send())

    def read(self, topic):
        async def read():
            async with Reader(self.settings, topic) as reader:
                return [record async for records in reader.to_end() for record in records]

        return asyncio.run(read())
