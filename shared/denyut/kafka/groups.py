"""How far a stage's consumer group has come, and mending a position that the topic has lost."""

from collections.abc import Mapping
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition

from denyut.kafka.connection import admin, answering, client_options
from denyut.kafka.reader import Offsets, Reader
from denyut.kafka.topics import SOURCE_OF
from denyut.settings import Settings


class Position(NamedTuple):
    lag: int
    """Messages that the stage has yet to commit."""
    expired: int
    """Messages that Kafka deleted before the stage had read them."""
    overrun: Offsets
    """The partitions whose committed offset is past their end, each with its first offset."""


def group_of(stage: str, settings: Settings) -> str:
    return settings.prefixed(f"denyut-{stage}")


async def committed_offsets(settings: Settings, stage: str) -> Offsets:
    async with admin(settings) as client:
        offsets = await client.list_consumer_group_offsets(group_of(stage, settings))
    return {one.partition: found.offset for one, found in offsets.items() if found.offset >= 0}


async def position_of(settings: Settings, stage: str) -> Position:
    committed = await committed_offsets(settings, stage)
    async with Reader(settings, SOURCE_OF[stage], committed) as reader:
        return Position(
            lag=reader.remaining(),
            expired=sum(
                max(first - committed.get(one, first), 0) for one, first in reader.first.items()
            ),
            overrun={
                one: reader.first[one]
                for one, end in reader.end.items()
                if committed.get(one, 0) > end
            },
        )


async def move_group(
    settings: Settings, stage: str, source: str, offsets: Mapping[int, int]
) -> None:
    """Kafka refuses, with an OutageError, while any of the stage's workers is in the group."""
    topic = settings.prefixed(source)
    wanted = {TopicPartition(topic, partition): offset for partition, offset in offsets.items()}
    consumer = AIOKafkaConsumer(
        **client_options(settings), group_id=group_of(stage, settings), enable_auto_commit=False
    )
    try:
        async with answering(settings):
            await consumer.start()
            consumer.assign(list(wanted))
            await consumer.commit(wanted)
    finally:
        await consumer.stop()
