"""Telling usable messages from poison: those that cannot be decoded, or that break a stage."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from pydantic import ValidationError

from denyut.errors import DenyutError
from denyut.kafka.topics import MAX_MESSAGE_BYTES
from denyut.messages import CleanArticle, Message
from denyut.settings import describe

M = TypeVar("M", bound=Message)


class PoisonError(Exception):
    """This message can never be used by this version of Denyut."""


def decode(value: bytes | None, kind: type[M], limit: int = MAX_MESSAGE_BYTES) -> M:
    if not value:
        raise PoisonError("empty message")
    if len(value) > limit:
        raise PoisonError(f"too large: {len(value):,} bytes, over {limit:,}")
    try:
        return kind.model_validate_json(value)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            raise PoisonError(f"not JSON: {first['msg']}") from error
        if first["loc"] == ("version",):
            raise PoisonError(
                f"unknown version {str(first['input'])[:20]}; this reads 1"
            ) from error
        raise PoisonError(f"not a {kind.__name__}: {describe(error)[:500]}") from error


def decode_usable(
    values: Iterable[bytes | None], kind: type[M], limit: int = MAX_MESSAGE_BYTES
) -> list[M]:
    """For readers of history. The stage that met a poison message has made it a dead letter."""
    messages = []
    for value in values:
        with suppress(PoisonError):
            messages.append(decode(value, kind, limit))
    return messages


def process_isolating(
    process: Callable[[Sequence[M]], Sequence[CleanArticle]], batch: Sequence[M]
) -> tuple[list[CleanArticle], dict[int, Exception]]:
    """The results, and by position the error of each item that `process` fails on."""
    try:
        return list(process(batch)), {}
    except (DenyutError, MemoryError):
        raise  # No fault of the items.
    except Exception as error:
        if len(batch) <= 1:
            return [], {0: error}
    half = len(batch) // 2
    (done, failed), (later, later_failed) = (
        process_isolating(process, part) for part in (batch[:half], batch[half:])
    )
    return done + later, failed | {half + at: error for at, error in later_failed.items()}
