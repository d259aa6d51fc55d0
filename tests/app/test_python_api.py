import pandas as pd
import pytest

from denyut.errors import InputError
from denyut_app import api
from tests.support.dashboard import known_news, store
from tests.support.news import write_jsonl


def test_classify_gives_what_the_command_prints(denyut, tmp_path):
    row = {
        "title": "Penjualan Mobil di Bali Turun",
        "text": "Penjualan turun 9 persen pada kuartal I.",
        "published_at": "2026-05-10",
    }
    [printed] = denyut.records("classify", write_jsonl(tmp_path / "one.jsonl", [row]))

    whole, headline = api.classify([row, row["title"]])

    assert [whole] == [printed] == api.classify(row) == api.classify(pd.DataFrame([row]))
    assert whole["period"] == "2026Q1"
    assert (headline["kind"], headline["regions"]) == ("down", ["51"])
    assert api.classify([]) == []


def test_signals_are_flat_rows_for_each_day(denyut):
    store(denyut, known_news())

    rows = api.signals(
        pd.to_datetime(["2026-05-09", "2026-05-31"]), region="Lampung", data=denyut.data
    )

    assert [(str(row["as_of"]), row["up"]) for row in rows if row["sector"] == "A"] == [
        ("2026-05-09", 0),
        ("2026-05-31", 1),
    ]
    assert pd.DataFrame(rows).pivot(index="as_of", columns="sector", values="up").shape == (2, 19)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.classify([3]), "expected a string"),
        (lambda: api.signals("kemarin"), "kemarin"),
        (lambda: api.signals("0001-01-01"), "0001"),
        (lambda: api.signals(timing="soon"), "soon"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
