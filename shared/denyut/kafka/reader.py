"""Reading a topic outside any consumer group."""

from collections.abc import AsyncIterator, Mapping
from typing import Any, Self

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from denyut.errors import OutageError
from denyut.kafka.connection import admin, answering, client_options
from denyut.kafka.topics import MAX_RECORD_BYTES, require_topics
from denyut.settings import Settings

Offsets = dict[int, int]
"""By partition, the offset of the next message."""

_BATCH = 1000


class Reader:
    """Partitions that `start` does not name are read from their beginning."""

    def __init__(
        self, settings: Settings, topic: str, start: Mapping[int, int] | None = None
    ) -> None:
        self.position: Offsets = dict(start or {})
        self.first: Offsets = {}
        self.end: Offsets = {}
        """Where the topic ended when the reader was opened."""
        self._settings = settings
        self._topic = settings.prefixed(topic)
        self._consumer: Any = None

    async def __aenter__(self) -> Self:
        await require_topics(self._settings)
        async with admin(self._settings) as client:
            [described] = await client.describe_topics([self._topic])
        numbers = [partition["partition"] for partition in described["partitions"]]
        if not numbers:
            raise OutageError(f"Kafka at {self._settings.kafka}: {self._topic} is not ready")
        self._consumer = AIOKafkaConsumer(
            **client_options(self._settings),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            max_partition_fetch_bytes=MAX_RECORD_BYTES // 4,
        )
        try:
            async with answering(self._settings):
                await self._seek([TopicPartition(self._topic, number) for number in numbers])
        except BaseException:
            await self._consumer.stop()
            raise
        return self

    async def _seek(self, partitions: list[TopicPartition]) -> None:
        await self._consumer.start()
        self._consumer.assign(partitions)
        first = await self._consumer.beginning_offsets(partitions)
        end = await self._consumer.end_offsets(partitions)
        for one in partitions:
            wanted = self.position.get(one.partition, 0)
            self.position[one.partition] = min(max(wanted, first[one]), end[one])
            self.first[one.partition], self.end[one.partition] = first[one], end[one]
            self._consumer.seek(one, self.position[one.partition])

    async def __aexit__(self, *_: object) -> None:
        await self._consumer.stop()

    def remaining(self) -> int:
        return sum(max(end - self.position[partition], 0) for partition, end in self.end.items())

    async def to_end(self) -> AsyncIterator[list[ConsumerRecord]]:
        while self.remaining():
            if records := await self.poll():
                yield records

    async def poll(self) -> list[ConsumerRecord]:
        """The next records, or none after a second. A silent broker raises OutageError."""
        async with answering(self._settings):
            fetched = await self._consumer.getmany(timeout_ms=1000, max_records=_BATCH)
            if not fetched:
                # aiokafka retries a fetch in silence, but this request fails if the broker is gone.
                await self._consumer.end_offsets(list(self._consumer.assignment()))
            for partition in self._consumer.assignment():
                self.position[partition.partition] = await self._consumer.position(partition)
        return [record for records in fetched.values() for record in records]


async def latest_by_key(settings: Settings, topic: str) -> dict[bytes, bytes]:
    """What a compacted topic holds, in the order of the last writes."""
    latest: dict[bytes, bytes] = {}
    async with Reader(settings, topic) as reader:
        async for records in reader.to_end():
            for record in records:
                latest.pop(record.key, None)
                if record.value is not None:
                    latest[record.key] = record.value
    return latest
