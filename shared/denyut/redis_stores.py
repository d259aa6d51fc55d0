"""The ledger and the memory, on Redis."""

import json
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, Self

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from denyut.errors import InputError, OutageError
from denyut.settings import Settings
from denyut.stores import Cell, Change, Lookup

# Writes a change only if every entry that it was worked out from is still as it was read.
_COMMIT = """
local ledger, days, counts = KEYS[1], KEYS[2], ARGV[1]
local read, entries, steps = cjson.decode(ARGV[2]), cjson.decode(ARGV[3]), cjson.decode(ARGV[4])
for key, value in pairs(read) do
    if (redis.call('HGET', ledger, key) or '') ~= value then return 0 end
end
for key, value in pairs(entries) do
    if value == '' then redis.call('HDEL', ledger, key)
    else redis.call('HSET', ledger, key, value) end
end
for _, step in ipairs(steps) do
    local day, cell = step[1], step[2]
    if redis.call('HINCRBY', counts .. day, cell, step[3]) == 0 then
        redis.call('HDEL', counts .. day, cell)
    end
    if redis.call('EXISTS', counts .. day) == 1 then
        redis.call('ZADD', days, 0, day)
    else
        redis.call('ZREM', days, day)
    end
end
if #steps > 0 then redis.call('HINCRBY', ledger, 'revision', 1) end
return 1
"""
_SWAP = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1
"""
_LEASE = """
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then redis.call('DEL', KEYS[1])
else redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
"""
_TIMEOUT_S = 10


class Checkpoint(NamedTuple):
    """How much of `news.classified` the counts are known to hold."""

    offsets: Mapping[int, int]
    """Everything before these is counted, even if Redis has since gone back to an old snapshot."""
    is_whole: bool
    """False if Redis was emptied or restarted since, and so may have lost acknowledged writes."""
    run_id: str
    stored: str


class RedisServer:
    def __init__(self, settings: Settings) -> None:
        if not settings.redis:
            raise InputError("set DENYUT_REDIS to Redis's address, such as redis://127.0.0.1:6379")
        self._prefix = settings.prefixed("denyut:")
        try:
            self._client = redis.Redis.from_url(
                settings.redis.get_secret_value(),
                decode_responses=True,
                socket_timeout=_TIMEOUT_S,
                socket_connect_timeout=_TIMEOUT_S,
                retry=Retry(NoBackoff(), 1),
            )
            self._client.connection_pool.make_connection()  # Checks the address's options.
        except (ValueError, TypeError):
            # The cause may quote the address, password and all.
            raise InputError("DENYUT_REDIS is not an address like redis://host:6379/0") from None

    def key(self, name: str) -> str:
        return self._prefix + name

    @contextmanager
    def client(self) -> Iterator[Any]:
        try:
            yield self._client
        except redis.AuthenticationError as error:
            raise InputError(f"Redis refuses the login in DENYUT_REDIS ({error})") from error
        except redis.RedisError as error:
            # A full disk or memory limit is the operator's to mend, and no fault of any message.
            raise OutageError(f"Redis: {error}") from error

    def checkpoint(self) -> Checkpoint:
        with self.client() as client:
            server, stored = client.pipeline().info("server").get(self.key("checkpoint")).execute()
        run_id = str(server.get("run_id"))
        whole_in, offsets, *_ = json.loads(stored or "[null, []]")
        return Checkpoint(dict(offsets), whole_in == run_id, run_id, stored or "")

    def save_checkpoint(
        self, since: Checkpoint, offsets: Mapping[int, int], *, is_whole: bool
    ) -> bool:
        """Does nothing, and returns False, if the checkpoint was lost or replaced `since`."""
        # The random part tells this note from a like one that was written after a loss.
        whole_in = since.run_id if is_whole else None
        note = json.dumps([whole_in, sorted(offsets.items()), secrets.token_hex(8)])
        with self.client() as client:
            return bool(client.eval(_SWAP, 1, self.key("checkpoint"), since.stored, note))

    def hold(self, lease: str, holder: str, seconds: float) -> bool:
        """Takes or renews a lease, unless another holder has it. Zero seconds gives it up."""
        with self.client() as client:
            return bool(
                client.eval(_LEASE, 1, self.key(f"lease:{lease}"), holder, int(seconds * 1000))
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()


class RedisMemory:
    def __init__(self, server: RedisServer) -> None:
        self._server = server

    def get(self, table: str, keys: Collection[str]) -> Mapping[str, str]:
        with self._server.client() as client:
            values = client.hmget(self._server.key(table), list(keys)) if keys else []
        return {key: value for key, value in zip(keys, values, strict=True) if value is not None}

    def items(self, table: str) -> Mapping[str, str]:
        with self._server.client() as client:
            return dict(client.hgetall(self._server.key(table)))

    def write(self, tables: Mapping[str, Mapping[str, str | None]]) -> None:
        with self._server.client() as client, client.pipeline() as transaction:
            for table, notes in tables.items():
                for key, value in notes.items():
                    if value is None:
                        transaction.hdel(self._server.key(table), key)
                    else:
                        transaction.hset(self._server.key(table), key, value)
            transaction.execute()


class RedisLedger:
    def __init__(self, server: RedisServer) -> None:
        self._server = server
        self._memory = RedisMemory(server)

    def update(self, plan: Callable[[Lookup], Change]) -> Change:
        while (change := self._try_update(plan)) is None:
            pass  # Another worker changed one of the same articles or stories; plan again.
        return change

    def _try_update(self, plan: Callable[[Lookup], Change]) -> Change | None:
        read: dict[str, str] = {}

        def lookup(keys: Collection[str]) -> Mapping[str, str]:
            found = self._memory.get("ledger", keys)
            read.update((key, found.get(key, "")) for key in keys)
            return found

        change = plan(lookup)
        if not change.entries and not change.counts:
            return change
        entries = {key: value or "" for key, value in change.entries.items()}
        steps = [
            (str(day), json.dumps(cell), str(step)) for (day, *cell), step in change.counts.items()
        ]
        keys = map(self._server.key, ("ledger", "days", "counts:"))
        with self._server.client() as client:
            is_written = client.eval(_COMMIT, 2, *keys, *map(json.dumps, (read, entries, steps)))
        return change if is_written else None

    def counts(self, first: date, last: date) -> Mapping[Cell, int]:
        with self._server.client() as client, client.pipeline() as transaction:
            days = client.zrange(self._server.key("days"), f"[{first}", f"[{last}", bylex=True)
            for day in days:
                transaction.hgetall(self._server.key(f"counts:{day}"))
            tables = transaction.execute()
        return {
            Cell(day, *_cell_fields(cell)): int(count)
            for day, table in zip(map(date.fromisoformat, days), tables, strict=True)
            for cell, count in table.items()
        }

    def span(self) -> tuple[date, date] | None:
        days = self._server.key("days")
        with self._server.client() as client:
            first, last = client.pipeline().zrange(days, 0, 0).zrange(days, -1, -1).execute()
        return (date.fromisoformat(first[0]), date.fromisoformat(last[0])) if first else None

    def revision(self) -> int:
        return int(self._memory.get("ledger", ["revision"]).get("revision", 0))


# The same few hundred cells recur on every day.
_cell_fields = lru_cache(maxsize=10_000)(json.loads)
