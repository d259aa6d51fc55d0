import asyncio
import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewTopic, RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from denyut.kafka import topics
from denyut.kafka.connection import admin
from denyut.schemas import MESSAGE_OF, schema_text
from denyut_classifier.stage import SHIPPED_SVM
from denyut_classifier.svm.model import SvmModel
from scripts.local_services import Redis, free_port
from tests.support.articles import judged
from tests.support.cluster import Cluster
from tests.support.command import Denyut, require, wait_for
from tests.support.news import counts_in, invented_rows, quiet_rows, slump_rows, write_jsonl

ROOT = Path(__file__).parents[2]


def feed(cluster, rows):
    cluster.denyut("ingest", write_jsonl(cluster.folder / "rows.jsonl", rows))


def values(cluster, topic):
    return [json.loads(record.value) for record in cluster.read(topic)]


def published(cluster, sector="G"):
    found = cluster.denyut.records("subscribe", "--once", "--sector", sector, "--window", "30d")
    return found[0] if found else {}


def config_of(cluster, topic):
    async def ask():
        async with admin(cluster.settings) as client:
            resource = ConfigResource(ConfigResourceType.TOPIC, cluster.settings.prefixed(topic))
            [reply] = await client.describe_configs([resource])
            return {name: value for name, value, *_ in reply.resources[0][4]}

    return asyncio.run(ask())


def test_topics_are_created_once_and_one_made_by_accident_is_mended(tmp_path, kafka, redis):
    cluster = Cluster(tmp_path, kafka, redis)
    assert "denyut topics create" in cluster.denyut("service", "cleaner", status=1).stderr

    async def create_by_accident():
        async with admin(cluster.settings) as client:
            names = (topics.CLASSIFIED, topics.SIGNALS)
            await client.create_topics(
                [NewTopic(cluster.settings.prefixed(name), 1, 1) for name in names]
            )

    asyncio.run(create_by_accident())
    first, second = (cluster.denyut.records("topics", "create") for _ in range(2))

    assert [one["result"] for one in first].count("created") == 7
    assert {one["result"] for one in second} == {"unchanged"}
    assert config_of(cluster, topics.CLASSIFIED)["retention.ms"] == "-1"
    assert config_of(cluster, topics.SIGNALS)["cleanup.policy"] == "compact"
    assert config_of(cluster, topics.RAW)["retention.ms"] != "-1"


def test_signals_and_one_alert_reach_subscribers_and_outlive_the_loss_of_redis(cluster):
    workers = [*cluster.start_stages(), cluster.start("aggregator")]
    feed(cluster, quiet_rows() + slump_rows(days_ago=200, what="Penumpang Kereta"))
    cluster.drain()
    assert values(cluster, topics.ALERTS) == []

    example = [sys.executable, ROOT / "examples/subscriber.py"]
    with subprocess.Popen(
        example, env=cluster.denyut.env, stdout=subprocess.PIPE, text=True
    ) as live:
        feed(cluster, slump_rows())
        assert " G -1.00 " in live.stdout.readline()
        live.kill()
    wait_for(lambda: published(cluster).get("down") == 60)
    before = published(cluster)
    assert before.items() >= cluster.denyut.records("signals")[6].items()
    assert sum("publishes the signals" in worker.log.read_text() for worker in workers) == 1

    cluster.empty_redis()
    wait_for(lambda: published(cluster)["revision"] > before["revision"])
    later = [one for one in values(cluster, topics.SIGNALS) if one["revision"] > before["revision"]]
    assert {one["down"] for one in later if (one["sector"], one["window"]) == ("G", "30d")} == {60}
    assert [one["state"] for one in values(cluster, topics.ALERTS) if one["sector"] == "G"] == [
        "raised"
    ]
    assert len(cluster.denyut.records("subscribe", "--alerts", "--once", "--sector", "G")) == 1

    # A publisher that was frozen and wakes up late.
    cluster.send(topics.SIGNALS, json.dumps({**before, "down": 1}).encode())
    assert published(cluster)["down"] == 60

    for topic in MESSAGE_OF.keys() - {topics.DEAD, topics.CORRECTIONS}:
        jsonschema.validate(
            values(cluster, topic)[-1], json.loads(cluster.denyut("schema", topic).stdout)
        )
    assert [cluster.stop(worker) for worker in workers] == [0] * 5


def test_kcat_alone_reads_the_signals(cluster):
    require("kcat")
    cluster.start_stages(["aggregator"])
    wait_for(lambda: published(cluster))
    topic = cluster.settings.prefixed(topics.SIGNALS)
    command = ["kcat", "-C", "-e", "-q", "-b", cluster.kafka.address, "-t", topic, "-K", " "]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    latest = {key: json.loads(value) for key, value in (line.split(" ", 1) for line in lines)}
    assert len(latest) == 19 * 4
    assert latest["GDP:quarter"]["status"] == "not_collected"


def test_rebuild_restores_redis_and_the_archive_and_reclassify_replaces_votes(cluster, tmp_path):
    rows = invented_rows(800)
    embedded = Denyut(tmp_path / "embedded", model="svm")
    embedded("ingest", write_jsonl(tmp_path / "a.jsonl", rows))
    *_, aggregator = cluster.start_stages(["cleaner", "classifier", "aggregator"])
    feed(cluster, rows)
    cluster.drain(["cleaner", "classifier", "aggregator"])
    cluster.stop(aggregator)

    cluster.empty_redis()
    cluster.denyut("rebuild")
    cluster.denyut("rebuild", "--archive")
    assert cluster.counts() == counts_in(cluster.denyut.data) == counts_in(embedded.data)

    contrary = replace(SvmModel.load(SHIPPED_SVM), name="svm-0-contrary")
    contrary.heads["kind"].offsets[1] += 100
    contrary.save(tmp_path / "contrary.npz")
    for denyut in (cluster.denyut, embedded):
        denyut("reclassify", "--model", "contrary.npz")
    assert "judged 0 of" in cluster.denyut("reclassify", "--model", "contrary.npz").stderr
    cluster.start_stages(["aggregator"])
    cluster.drain(["aggregator"])
    assert cluster.counts() == counts_in(embedded.data)
    assert {cell.kind for cell in cluster.counts()} == {"down"}


def test_a_redis_that_comes_back_from_an_old_snapshot_is_caught_up(tmp_path, kafka):
    require("redis-server")
    forgetful = Redis(tmp_path / "redis")
    forgetful.options = ("--save", "")
    messages = [judged(title=f"Judul {number}").model_dump_json().encode() for number in range(20)]
    with forgetful, Cluster(tmp_path, kafka, forgetful) as cluster:
        [worker] = cluster.start_stages(["aggregator"])
        cluster.send(topics.CLASSIFIED, *messages[:10])
        cluster.drain(["aggregator"])
        subprocess.run(["redis-cli", "-p", str(forgetful.port), "save"], check=True)
        cluster.send(topics.CLASSIFIED, *messages[10:])
        cluster.drain(["aggregator"])

        forgetful.kill()
        wait_for(lambda: worker.get("/health").status_code == 503)
        cluster.kill(worker)
        forgetful.start()
        assert "denyut rebuild" in cluster.denyut("signals", status=1).stderr

        [worker] = cluster.start_stages(["aggregator"])
        assert cluster.denyut.records("signals", "--as-of", "2026-05-10")[2]["up"] == 20


def test_dead_letters_keep_reason_and_origin_and_can_be_replayed(cluster):
    good = {"source": "x", "title": "A", "received_at": "2026-01-01T00:00:00Z"}
    breaks_the_stage = {**good, "pages": ["<p>x</p>"], "body_selector": "p["}
    poison = [
        b"{",
        json.dumps({**good, "version": 2}).encode(),
        b" " * (topics.MAX_MESSAGE_BYTES + 1),
    ]
    cluster.send(
        topics.RAW, *poison, *(json.dumps(one).encode() for one in (breaks_the_stage, good))
    )
    [worker] = cluster.start_stages(["cleaner"])
    cluster.drain(["cleaner"])

    letters = {one["reason"].split(":")[0]: one for one in cluster.denyut.records("dead", "list")}
    assert letters.keys() == {
        "not JSON",
        "unknown version 2; this reads 1",
        "too large",
        "the stage failed",
    }
    origin = letters["not JSON"]["partition"], letters["not JSON"]["offset"]
    assert {(one.partition, one.offset): one.value for one in cluster.read(topics.RAW)}[
        origin
    ] == b"{"
    assert len(values(cluster, topics.CLEAN)) == 1
    assert 'denyut_items_total{outcome="dead",stage="cleaner"} 4.0' in worker.get("/metrics").text

    cluster.stop(worker)
    cluster.denyut("dead", "discard", letters["too large"]["id"])
    cluster.denyut("dead", "replay")
    assert cluster.denyut.records("dead", "list") == []
    assert [one.value for one in cluster.read(topics.RAW)].count(b"{") == 2
    assert cluster.denyut.records("topics", "lag")[0] == {"stage": "cleaner", "waiting": 3}


def test_a_flood_of_dead_letters_stops_the_stage_without_committing_it(cluster):
    cluster.send(topics.RAW, *[b"junk"] * 400)
    assert "DENYUT_DEAD_LETTER_LIMIT" in cluster.denyut("service", "cleaner", status=1).stderr
    assert cluster.lag("cleaner") >= 300

    cluster.start("cleaner", dead_letter_limit=1000)
    cluster.drain(["cleaner"])
    assert len(cluster.denyut.records("dead", "list")) == 400

    cluster.stop(cluster.workers[0])
    cluster.denyut("dead", "replay")
    cluster.start("cleaner")
    cluster.drain(["cleaner"])
    assert len(cluster.denyut.records("dead", "list")) == 400


def test_a_committed_offset_past_the_end_of_the_topic_loses_nothing(cluster):
    cluster.move("cleaner", 100)
    cluster.start_stages(["cleaner"])
    feed(cluster, slump_rows())
    wait_for(lambda: len(cluster.read(topics.CLEAN)) == 60, 30)


def test_messages_that_expire_unread_are_reported(cluster):
    cluster.move("cleaner", 0)
    feed(cluster, slump_rows())

    async def expire_all():
        async with admin(cluster.settings) as client:
            name = cluster.settings.prefixed(topics.RAW)
            await client.delete_records(
                {TopicPartition(name, at): RecordsToDelete(-1) for at in range(6)}
            )

    asyncio.run(expire_all())
    [worker] = cluster.start_stages(["cleaner"])
    assert "60 messages expired unread" in worker.log.read_text()
    feed(cluster, slump_rows())
    cluster.drain(["cleaner"])
    assert len(cluster.read(topics.CLEAN)) == 60


def test_other_producers_may_compress(cluster):
    require("kcat")
    message = json.dumps(
        {"source": "x", "text": "naik " * 500, "received_at": "2026-01-01T00:00:00Z"}
    )
    for codec in ("gzip", "lz4", "snappy", "zstd"):
        command = ["kcat", "-P", "-z", codec, "-b", cluster.kafka.address]
        subprocess.run(
            [*command, "-t", cluster.settings.prefixed(topics.RAW)],
            input=message,
            text=True,
            check=True,
        )
    cluster.start_stages(["cleaner"])
    wait_for(lambda: len(cluster.read(topics.CLEAN)) == 4, 30)


def test_a_frozen_publishers_late_signal_does_not_stay_the_last_word(cluster):
    [frozen] = cluster.start_stages(["aggregator"])
    stale = wait_for(lambda: published(cluster))
    frozen.process.send_signal(signal.SIGSTOP)
    cluster.start("aggregator")
    wait_for(lambda: published(cluster)["revision"] > stale["revision"])

    cluster.send(topics.SIGNALS, json.dumps(stale).encode())
    frozen.process.send_signal(signal.SIGCONT)

    wait_for(lambda: values(cluster, topics.SIGNALS)[-1]["revision"] > stale["revision"], 30)


def test_a_command_gives_up_on_a_dead_server_and_keeps_the_password_to_itself(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    denyut = Denyut(tmp_path, kafka=address, redis=f"redis://:rahasia@{address}")
    rows = write_jsonl(tmp_path / "a.jsonl", slump_rows())
    assert f"Kafka at {address}" in denyut("ingest", rows, status=1).stderr
    assert "rahasia" not in denyut("signals", status=1).stderr


@pytest.mark.parametrize("topic", MESSAGE_OF)
def test_the_published_schemas_are_the_generated_ones(topic):
    assert (ROOT / f"docs/schemas/{topic}.json").read_text() == schema_text(topic)
