import csv
import io
import json
import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from tests.support.command import REAL_DATA, Denyut, needs_real_data, wait_for
from tests.support.news import counts_in, invented_rows, write_jsonl


def stored(folder):
    """Every stored article, read with plain SQL."""
    with closing(sqlite3.connect(folder / "denyut.sqlite")) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute("SELECT * FROM articles ORDER BY id")]


def recount(articles):
    """Votes by sector and direction, worked out afresh from the rules in docs/signals.md."""

    def headline(article):
        return article["day"], "".join(filter(str.isalnum, article["title"].lower()))

    with_body = {headline(one) for one in articles if one["text"]}
    stories = defaultdict(list)
    for article in articles:
        if not article["set_aside"] and (article["text"] or headline(article) not in with_body):
            stories[article["story"]].append(article)
    firsts = (
        min(copies, key=lambda one: (one["published_at"], one["id"])) for copies in stories.values()
    )
    return Counter(
        (sector, first["kind"])
        for first in firsts
        if first["kind"] in ("up", "down")
        for sector in json.loads(first["sectors"])
    )


def signal_votes(denyut):
    signals = denyut.records("signals", "--as-of", "2026-12-31", "--window", "4000d")
    return +Counter(
        {(one["sector"], kind): one[kind] for one in signals[:-1] for kind in ("up", "down")}
    )


def kill_midway(denyut, *files):
    process = denyut.start("ingest", *files)
    wait_for(lambda: (denyut.data / "denyut.sqlite").exists() and counts_in(denyut.data))
    process.kill()
    assert process.wait() != 0


def check_order_repeats_and_kills(tmp_path, files, other_order):
    first, second = (Denyut(tmp_path / name, model="svm") for name in ("first", "second"))
    first("ingest", *files)
    expected = counts_in(first.data)
    assert signal_votes(first) == recount(stored(first.data))
    assert signal_votes(first).total() > 1000

    assert {one["new_or_updated"] for one in first.records("ingest", *files)} == {0}
    assert counts_in(first.data) == expected

    kill_midway(second, *other_order)
    assert 0 < len(stored(second.data)) < len(stored(first.data))
    assert signal_votes(second) == recount(stored(second.data))
    second("ingest", *other_order)
    assert counts_in(second.data) == expected
    assert [one["rank"] for one in stored(second.data)] == [
        one["rank"] for one in stored(first.data)
    ]


def test_counts_equal_a_recount_whatever_the_order_repeats_or_kills(tmp_path):
    rows = invented_rows(6000)
    shuffled = random.Random(1).sample(rows, len(rows))
    files = write_jsonl(tmp_path / "a.jsonl", rows), write_jsonl(tmp_path / "b.jsonl", shuffled)
    check_order_repeats_and_kills(tmp_path, files[:1], files[1:])


@needs_real_data
def test_the_same_holds_for_62_000_real_items(tmp_path):
    names = ("headlines-finance-2019", "fulltext-detik-2026-channels")
    files = [REAL_DATA / f"news/{name}.parquet" for name in names]
    check_order_repeats_and_kills(tmp_path, files, files[::-1])


def test_two_ingests_at_once_share_a_new_folder(tmp_path):
    denyut, alone = (Denyut(tmp_path / name, model="svm") for name in ("both", "alone"))
    rows = invented_rows(3000)
    halves = [write_jsonl(tmp_path / f"{at}.jsonl", rows[at::2]) for at in (0, 1)]
    assert [one.wait() for one in [denyut.start("ingest", half) for half in halves]] == [0, 0]
    alone("ingest", *halves)
    assert counts_in(denyut.data) == counts_in(alone.data)


@pytest.fixture
def mixed(tmp_path):
    (tmp_path / "mixed.csv").write_text(
        "judul,tanggal\n=Penjualan Mobil Naik,2025-06-01\n,2025-06-01\n"
        "Penjualan Motor Naik,\nPenjualan Truk Naik,31 Feb 2025\n"
    )
    return "mixed.csv"


def test_undated_rows_are_classified_but_not_counted_and_bad_rows_are_reported(denyut, mixed):
    judged = denyut.records("classify", mixed)
    assert not denyut.data.exists()
    assert [(one["kind"], one["set_aside"]) for one in judged] == [
        ("up", None),
        ("up", "no date"),
        ("up", "impossible date '31 Feb 2025'"),
    ]
    assert "mixed.csv, row 3: no title or text" in denyut("ingest", mixed).stderr
    assert signal_votes(denyut) == {("G", "up"): 1}
    assert len(denyut.records("articles", "--set-aside")) == 2


def test_csv_output_keeps_a_formula_as_text(denyut, mixed):
    rows = list(csv.DictReader(io.StringIO(denyut("classify", mixed, "--format", "csv").stdout)))
    assert rows[0]["title"] == "'=Penjualan Mobil Naik"


def test_an_unreadable_file_fails_the_command_after_the_others_are_stored(denyut, mixed):
    assert "missing.csv" in denyut("ingest", "missing.csv", mixed, status=1).stderr
    assert len(stored(denyut.data)) == 3


def test_an_ambiguous_date_stores_nothing_until_the_order_is_given(denyut, tmp_path):
    (tmp_path / "a.csv").write_text("title,date\nA,2024-05-05\nB,01/02/2024")
    assert "--date-order" in denyut("ingest", "a.csv", status=1).stderr
    assert denyut.records("articles") == []
    [_, row] = denyut.records("clean", "a.csv", "--date-order", "month-first")
    assert row["published_at"] == "2024-01-02T00:00:00+07:00"


def test_a_signal_opens_to_exactly_its_articles(denyut, tmp_path):
    denyut("ingest", write_jsonl(tmp_path / "a.jsonl", invented_rows(600)))
    window = ("--as-of", "2025-06-20", "--window", "30d")
    signal = denyut.records("signals", *window)[2]
    behind = denyut.records("articles", "--votes", "--sector", "c", *window)
    assert Counter(one["kind"] for one in behind) == {"up": signal["up"], "down": signal["down"]}


def test_search_finds_the_winning_version_and_takes_operators_as_words(denyut, tmp_path):
    url = "https://koran.test/d-1/x"
    for day, title in ((1, "Panen Jagung"), (2, "Panen Kedelai")):
        denyut(
            "ingest",
            write_jsonl(
                tmp_path / "a.jsonl", [{"url": url, "title": title, "date": f"2025-06-0{day}"}]
            ),
        )
    found = [
        len(denyut.records("articles", "--search", words))
        for words in ("KEDELAI", "jagung", 'panen OR "(')
    ]
    assert found == [1, 0, 0]


def test_signals_of_another_time_point_to_the_news_that_there_is(denyut, mixed):
    denyut("ingest", mixed)
    result = denyut("signals")
    assert result.stdout.count("not collected") == 19
    assert "--as-of 2025-06-01" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("signals", "--window", "0d"),
        ("signals", "--as-of", "kemarin"),
        ("ingest",),
        ("articles", "--sector", "Z"),
    ],
)
def test_wrong_usage_exits_2(denyut, arguments):
    assert denyut(*arguments, status=2).stdout == ""


def test_data_from_a_newer_version_is_refused_untouched(denyut, mixed):
    denyut("ingest", mixed)
    path = denyut.data / "denyut.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    assert "newer Denyut" in denyut("ingest", mixed, status=1).stderr
    assert path.read_bytes() == before


def test_an_option_beats_a_variable_which_beats_the_settings_file(denyut, tmp_path, mixed):
    (tmp_path / "denyut.toml").write_text('data = "from-file"')
    denyut("ingest", mixed, env={"DENYUT_DATA": ""})
    denyut("ingest", mixed, env={"DENYUT_DATA": "from-variable"})
    denyut("ingest", mixed, "--data", "from-option")
    assert {path.parent.name for path in tmp_path.glob("*/denyut.sqlite")} == {
        "from-file",
        "from-variable",
        "from-option",
    }
    (tmp_path / "denyut.toml").write_text("histori_days = 3")
    assert "histori_days" in denyut("signals", status=1).stderr
