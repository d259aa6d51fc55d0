"""Listing dead letters, and giving them another go."""

import base64
from collections.abc import Sequence

from denyut.kafka import topics
from denyut.kafka.decoding import decode_usable
from denyut.kafka.producer import Producer, Record
from denyut.kafka.reader import latest_by_key
from denyut.messages import DeadLetter
from denyut.settings import Settings


async def read_dead_letters(settings: Settings) -> list[DeadLetter]:
    stored = await latest_by_key(settings, topics.DEAD)
    return decode_usable(stored.values(), DeadLetter, limit=topics.MAX_RECORD_BYTES)


async def replay(settings: Settings, letters: Sequence[DeadLetter]) -> None:
    """Puts each message back on its topic, and only then strikes its letter off."""
    sent = set()
    async with Producer(settings) as producer:
        for letter in letters:
            # The aggregator and the archiver each write a letter about the same message.
            if (origin := (letter.topic, letter.partition, letter.offset)) not in sent:
                await producer.send(
                    [
                        Record(
                            letter.topic,
                            topics.REPLAY_MARK + letter.id,
                            base64.b64decode(letter.payload or ""),
                        )
                    ]
                )
                sent.add(origin)
            await producer.send([Record(topics.DEAD, letter.id, None)])


async def discard(settings: Settings, letters: Sequence[DeadLetter]) -> None:
    async with Producer(settings) as producer:
        await producer.send([Record(topics.DEAD, letter.id, None) for letter in letters])
