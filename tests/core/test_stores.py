"""One contract, for SQLite and for Redis."""

import random
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, date, datetime
from itertools import permutations

import pytest

from denyut.corrections import Correction
from denyut.settings import Settings
from denyut_aggregator.stage import aggregate, apply_corrections
from denyut_app.state import open_state
from tests.support.articles import judged
from tests.support.news import ALL_TIME

BODY = "Produksi semen nasional berubah tajam pada bulan ini, kata asosiasi."
URL = "https://koran.test/d-1/judul"


@pytest.fixture(params=["sqlite", "redis"])
def connect(request, tmp_path):
    """Each call is another connection to the store of that name."""
    url = request.getfixturevalue("redis").url if request.param == "redis" else None
    run = uuid.uuid4().hex
    with ExitStack() as stack:
        yield lambda name="a": stack.enter_context(
            open_state(Settings(data=tmp_path / name, redis=url, prefix=run + name))
        )


def votes(ledger):
    found = Counter()
    for cell, count in ledger.counts(*ALL_TIME).items():
        if cell.sector:
            found[cell.day.day, cell.sector, cell.kind] += count
    return found


CASES = {
    "a body replaces a bare headline": (
        [
            judged("up", url=URL, title="A", date="2026-05-11"),
            judged("down", url=URL, title="A", text=BODY),
        ],
        {(10, "C", "down"): 1},
    ),
    "a later edit replaces the vote": (
        [
            judged("up", url=URL, title="A"),
            judged("down", ["F", "L"], url=URL, title="B", date="2026-05-10 09:00"),
        ],
        {(10, "F", "down"): 1, (10, "L", "down"): 1},
    ),
    "a better model replaces the vote": (
        [judged("up", title="A", model="svm-2"), judged("price", title="A", model="transformer-1")],
        {},
    ),
    "a story votes once, on its earliest day": (
        [judged(title=str(day), text=BODY, date=f"2026-05-{day}") for day in (12, 10, 11)],
        {(10, "C", "up"): 1},
    ),
    "a copy takes over when the original is rewritten": (
        [
            judged(url=URL, title="A", text=BODY),
            judged(title="B", text=BODY, date="2026-05-12"),
            judged("neutral", url=URL, title="A", text=BODY.upper()[::-1], date="2026-05-10 10:00"),
        ],
        {(12, "C", "up"): 1},
    ),
    "a full article silences its bare headline from another file": (
        [judged("up", title="A"), judged("down", url=URL, title="A", text=BODY)],
        {(10, "C", "down"): 1},
    ),
    "an undated version never displaces a dated one": (
        [judged("up", url=URL, title="A"), judged("down", url=URL, title="A", text=BODY, date="")],
        {(10, "C", "up"): 1},
    ),
    "what is set aside casts no vote": ([judged(url="https://koran.test/foto/a", title="A")], {}),
    "days are Jakarta's": ([judged(title="A", date="2026-05-10T17:00Z")], {(11, "C", "up"): 1}),
}


@pytest.mark.parametrize(("articles", "expected"), CASES.values(), ids=CASES)
def test_in_either_order_and_twice_over(connect, articles, expected):
    for name, order in (("forward", articles), ("backward", articles[::-1])):
        ledger = connect(name).ledger
        for article in order * 2:
            aggregate([article], ledger)
        assert votes(ledger) == expected


def correction(article, hour, **verdict):
    made_at = datetime(2026, 6, 1, hour, tzinfo=UTC)
    return Correction(article_id=article.id, made_at=made_at, verdict=verdict or None)


@pytest.mark.parametrize(
    ("last_word", "expected"),
    [({"kind": "down", "subsectors": ["H5"]}, {(10, "H", "down"): 1}), ({}, {(10, "C", "up"): 1})],
)
def test_the_latest_correction_of_any_copy_holds_in_any_order(connect, last_word, expected):
    first, copy = (judged(title=str(day), text=BODY, date=f"2026-05-{day}") for day in (10, 11))
    events = [first, copy, correction(first, 1, kind="off_topic"), correction(copy, 2, **last_word)]
    for number, order in enumerate(permutations(events)):
        ledger = connect(str(number)).ledger
        for event in order * 2:
            (apply_corrections if isinstance(event, Correction) else aggregate)([event], ledger)
        assert votes(ledger) == expected


@pytest.mark.parametrize(("undone", "expected"), [(False, "H"), (True, "C")])
def test_a_full_article_takes_over_its_bare_headlines_correction(connect, undone, expected):
    bare, full = judged(title="A"), judged(url=URL, title="A", text=BODY)
    events = [bare, full, correction(bare, 1, kind="up", subsectors=["H"])]
    events.append(correction(full, 2 if undone else 0))
    for number, order in enumerate(permutations(events)):
        ledger = connect(str(number)).ledger
        for event in order:
            (apply_corrections if isinstance(event, Correction) else aggregate)([event], ledger)
        assert votes(ledger) == {(10, expected, "up"): 1}


def test_workers_in_parallel_give_the_counts_of_one_batch(connect):
    chance = random.Random(7)
    articles = [
        judged(
            chance.choice(["up", "down", "neutral"]),
            chance.sample("ABC", chance.randint(1, 2)),
            url=chance.choice(["", f"https://koran.test/d-{chance.randrange(40)}/x"]),
            title=f"Judul {number % 90}",
            text=chance.choice(["", f"{BODY} {chance.randrange(30)}"]),
            date=f"2026-05-{10 + number % 3} {number // 60}:{number % 60:02}",
        )
        for number in range(300)
    ]
    at_once = connect("once").ledger
    aggregate(articles, at_once)

    def work(seed, ledger):
        order = random.Random(seed).sample(articles, len(articles))
        for start in range(0, len(order), seed):
            aggregate(order[start : start + seed], ledger)

    ledgers = [connect().ledger for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, (1, 3, 7, 20), ledgers))

    assert votes(at_once).total() > 20
    assert ledgers[0].counts(*ALL_TIME) == at_once.counts(*ALL_TIME)


def test_span_range_and_revision_follow_the_counts(connect):
    ledger = connect().ledger
    assert (ledger.span(), ledger.revision()) == (None, 0)
    aggregate([judged(url=URL, title="A", date="2026-05-01"), judged(title="B")], ledger)
    moved = [judged(url=URL, title="A", date="2026-05-03")]
    aggregate(moved, ledger)
    aggregate(moved, ledger)
    assert (ledger.span(), ledger.revision()) == ((date(2026, 5, 3), date(2026, 5, 10)), 2)
    assert {cell.day.day for cell in ledger.counts(date(2026, 5, 3), date(2026, 5, 9))} == {3}


def test_notes_are_kept_by_table_and_can_be_deleted(connect):
    connect().memory.write({"one": {"a": "", "b": "é"}, "two": {"a": "2"}})
    memory = connect().memory
    memory.write({"two": {"a": None}})
    assert memory.get("one", ["a", "c"]) == {"a": ""}
    assert (memory.items("one"), memory.items("two")) == ({"a": "", "b": "é"}, {})
    assert memory.get("one", []) == {}
