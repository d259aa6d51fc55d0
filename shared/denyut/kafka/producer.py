"""Sending messages, and knowing that they arrived."""

import asyncio
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from denyut.errors import OutageError
from denyut.kafka.connection import answering, client_options
from denyut.kafka.topics import MAX_RECORD_BYTES, RAW, require_topics
from denyut.messages import Message, RawArticle
from denyut.settings import Settings

_CLOSE_TIMEOUT_S = 2


class Record(NamedTuple):
    topic: str
    """Without the prefix."""
    key: str | None
    value: bytes | None

    @classmethod
    def of(cls, topic: str, key: str | None, message: Message) -> Self:
        return cls(topic, key, message.model_dump_json().encode())


class Producer:
    """Connects when first used, and again after an outage."""

    def __init__(self, settings: Settings, *, compress: bool = False) -> None:
        self._settings = settings
        self._options = client_options(settings) | {
            "acks": "all",
            "enable_idempotence": True,
            "compression_type": "gzip" if compress else None,
            "max_request_size": MAX_RECORD_BYTES,
            "max_batch_size": 2**19,
            "partitioner": _partition,
        }
        self._client: AIOKafkaProducer | None = None
        self._turn = asyncio.Lock()

    async def send(self, records: Sequence[Record]) -> None:
        """Returns once the brokers have confirmed every record. Else raises OutageError."""
        if not records:
            return
        async with self._turn:
            try:
                await self._send(records)
            except OutageError:
                await self._close()
                raise

    async def send_raw(self, articles: Iterable[RawArticle]) -> None:
        await self.send([Record.of(RAW, one.url or one.title or None, one) for one in articles])

    async def send_page(self, article: RawArticle) -> None:
        await self.send_raw([article])

    async def _send(self, records: Sequence[Record]) -> None:
        if self._client is None:
            await require_topics(self._settings)
            self._client = AIOKafkaProducer(**self._options)
            async with answering(self._settings):
                await self._client.start()
        async with answering(self._settings):
            # `send` only queues. Each future that it returns is one record's confirmation.
            confirmations = [
                await self._client.send(
                    self._settings.prefixed(topic), value, key[:500].encode() if key else None
                )
                for topic, key, value in records
            ]
            await asyncio.gather(*confirmations)

    async def _close(self) -> None:
        if client := self._client:
            self._client = None
            # Stopping flushes, which would wait for a lost broker for ever.
            with suppress(KafkaError, OSError):
                await asyncio.wait_for(client.stop(), _CLOSE_TIMEOUT_S)
            await client.client.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._close()


def send_now(settings: Settings, *records: Record) -> None:
    """For a thread that has no event loop, and little to send."""

    async def send() -> None:
        async with Producer(settings) as producer:
            await producer.send(records)

    asyncio.run(send())


def _partition(key: bytes | None, partitions: Sequence[int], _available: Sequence[int]) -> int:
    """aiokafka's default hashes in pure Python. No count depends on where a message lands."""
    return partitions[zlib.crc32(key or b"") % len(partitions)]
