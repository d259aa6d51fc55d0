"""The topics, and the step that creates them."""

from collections.abc import Mapping
from typing import NamedTuple

from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import TopicAlreadyExistsError, for_code

from denyut.errors import DenyutError, InputError
from denyut.kafka.connection import admin
from denyut.settings import Settings

RAW = "news.raw"
CLEAN = "news.clean"
CLASSIFIED = "news.classified"
CORRECTIONS = "news.corrections"
DEAD = "news.dead"
SIGNALS = "gdp.signals"
ALERTS = "gdp.alerts"

SOURCE_OF = {"cleaner": RAW, "classifier": CLEAN, "aggregator": CLASSIFIED, "archiver": CLASSIFIED}

REPLAY_MARK = "replay "
"""Begins the key of a message that comes back from the dead letters."""

MAX_MESSAGE_BYTES = 8 * 2**20
# Leaves room for a dead letter, which holds a whole message in Base64.
MAX_RECORD_BYTES = 16 * 2**20

_DAY_MS = 86_400_000
_FOR_A_MONTH = {"cleanup.policy": "delete", "retention.ms": str(30 * _DAY_MS)}
# Not compacted: Kafka would keep the version that came last, which need not be the one that wins.
_FOR_EVER = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
_LATEST_BY_KEY = {
    "cleanup.policy": "compact",
    # Only closed segments are compacted, so short ones keep a new subscriber's first read short.
    "segment.ms": "600000",
    "min.cleanable.dirty.ratio": "0.1",
}
_SET_ON_TOPIC = 1  # Kafka's code for where a setting comes from.


class Topic(NamedTuple):
    is_partitioned: bool
    config: Mapping[str, str]


TOPICS = {
    RAW: Topic(True, _FOR_A_MONTH),
    CLEAN: Topic(True, _FOR_A_MONTH),
    CLASSIFIED: Topic(True, _FOR_EVER),
    CORRECTIONS: Topic(False, _FOR_EVER),
    DEAD: Topic(False, _LATEST_BY_KEY),
    SIGNALS: Topic(False, _LATEST_BY_KEY),
    ALERTS: Topic(False, _FOR_EVER),
    "gdp.nowcasts": Topic(False, _LATEST_BY_KEY),
    "gdp.narratives": Topic(False, _LATEST_BY_KEY),
}


async def create_topics(
    settings: Settings, partitions: int, replicas: int | None
) -> dict[str, str]:
    """Creates what is missing and mends what would lose data. Says what it did to each topic."""
    async with admin(settings) as client:
        brokers = len((await client.describe_cluster())["brokers"])
        replicas = replicas or min(brokers, 3)
        if replicas > brokers:
            raise InputError(f"{replicas} replicas need as many brokers, and there are {brokers}")
        common = {
            "max.message.bytes": str(MAX_RECORD_BYTES),
            "min.insync.replicas": str(max(replicas - 1, 1)),
        }
        wanted = [
            NewTopic(
                settings.prefixed(name),
                partitions if topic.is_partitioned else 1,
                replicas,
                topic_configs={**common, **topic.config},
            )
            for name, topic in TOPICS.items()
        ]
        done = {}
        codes = {name: code for name, code, *_ in (await client.create_topics(wanted)).topic_errors}
        for topic in wanted:
            if codes[topic.name] == TopicAlreadyExistsError.errno:
                done[topic.name] = await _mend(client, topic)
            else:
                _check(topic.name, codes[topic.name])
                done[topic.name] = "created"
        return done


async def _mend(client: AIOKafkaAdminClient, topic: NewTopic) -> str:
    """A topic that a client created by accident has the broker's defaults, and expires."""
    [reply] = await client.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic.name)])
    code, _, _, _, entries = reply.resources[0]
    _check(topic.name, code)
    own = {name: value for name, value, _, source, *_ in entries if source == _SET_ON_TOPIC}
    # Whatever an operator set on the topic stays, except where it would expire the record.
    config = {**topic.topic_configs, **own}
    if _FOR_EVER.items() <= topic.topic_configs.items():
        config |= _FOR_EVER
    changes = [name for name, value in config.items() if own.get(name) != value]
    if changes:
        resource = ConfigResource(ConfigResourceType.TOPIC, topic.name, config)
        [reply] = await client.alter_configs([resource])
        _check(topic.name, reply.resources[0][0])
    [described] = await client.describe_topics([topic.name])
    if len(described["partitions"]) < topic.num_partitions:
        await client.create_partitions({topic.name: NewPartitions(topic.num_partitions)})
        changes.append("partitions")
    return f"changed {', '.join(changes)}" if changes else "unchanged"


def _check(topic: str, code: int) -> None:
    if code:
        raise DenyutError(f"Kafka refuses to set up {topic}: {for_code(code).__name__}")


async def require_topics(settings: Settings) -> None:
    """Called before any use, which could make a broker create them with its own defaults."""
    async with admin(settings) as client:
        present = set(await client.list_topics())
    if missing := [name for name in map(settings.prefixed, TOPICS) if name not in present]:
        raise InputError(f"Kafka has no topic {missing[0]}; run `denyut topics create`")
