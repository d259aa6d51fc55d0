import json

import pytest

from tests.support.articles import judged
from tests.support.dashboard import COFFEE, MAY, id_of, store, titles, votes
from tests.support.news import quiet_rows, slump_rows, write_jsonl


@pytest.mark.parametrize("options", [{}, {"timing": "forward"}, {"region": "Lampung"}])
def test_the_signals_are_those_of_the_command(shelf, shelf_api, options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    printed = shelf.records("signals", "--as-of", MAY["as_of"], *flags)
    assert shelf_api.get("signals", params=MAY | options).json() == printed


def test_a_region_has_only_its_own_votes_and_no_news_is_not_neutral_news(shelf_api):
    assert votes(shelf_api) == {"A": (1, 0), "C": (1, 1), "F": (1, 0), "G": (1, 0)}
    assert votes(shelf_api, region="18") == votes(shelf_api, region="Lambar") == {"A": (1, 0)}
    assert votes(shelf_api, region="Jateng") == {"C": (0, 1)}
    [farming, *_] = shelf_api.get("signals", params=MAY | {"region": "Bali"}).json()
    assert (farming["status"], farming["balance"]) == ("no_news", None)


def test_each_week_of_the_history_is_that_days_signal(shelf_api):
    history = shelf_api.get("history", params=MAY | {"weeks": 5, "window": "7d"}).json()
    days = ["2026-05-03", "2026-05-10", "2026-05-17", "2026-05-24", "2026-05-31"]
    assert history == [
        shelf_api.get("signals", params={"as_of": day, "window": "7d"}).json() for day in days
    ]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"sector": "C"}, ["Pesanan", "Pabrik"]),
        ({"sector": "G2"}, ["Pesanan"]),
        ({"sector": "A1"}, ["Harga", "Panen"]),
        ({"sector": "C1"}, []),
        ({"kind": "price"}, ["Harga"]),
        ({"kind": ["down", "neutral"]}, ["Bank", "Pabrik"]),
        ({"timing": "forward"}, ["Tol"]),
        ({"basis": "yoy"}, ["Pesanan"]),
        ({"region": "lampung"}, ["Harga", "Panen"]),
        ({"region": "1801"}, ["Panen"]),
        ({"from": "2026-05-12", "to": "2026-05-13"}, ["Tol", "Pesanan"]),
        ({"quarter": "2026Q1"}, ["Laba"]),
        ({"search": "MUSIM kopi"}, ["Panen"]),
        ({"search": 'kopi OR "('}, []),
        ({"doubtful": True}, ["Pabrik", "Tol"]),
    ],
)
def test_filters(shelf_api, filters, expected):
    assert [title.split()[0] for title in titles(shelf_api, **filters)] == expected


def test_pages_cover_each_story_once(shelf_api):
    pages = [titles(shelf_api, limit=3, offset=offset) for offset in (0, 3, 6, 9)]
    assert [len(page) for page in pages] == [3, 3, 2, 0]
    assert [title for page in pages for title in page] == titles(shelf_api)
    assert shelf_api.get("articles", params={"limit": 1}).json()["total"] == 8


def test_an_article_has_its_evidence_link_and_tags(shelf_api):
    article = shelf_api.get("article", params=id_of(shelf_api, "kopi")).json()
    assert article["evidence"] == article["text"] == COFFEE
    assert (article["day"], article["url"]) == ("2026-05-10", "https://a.test/d-1/x")
    assert (article["regions"], article["confidence"]) == (["18", "1801"], 1)


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("signals?region=Bogor", 422, "Kota Bogor"),
        ("signals?window=0d", 422, "0d"),
        ("articles?quarter=2026Q5", 422, "2026Q5"),
        ("articles?limit=1000", 422, "limit"),
        ("article?id=nothing", 404, "no article"),
    ],
)
def test_a_bad_request_is_told_the_cause(shelf_api, path, status, cause):
    answer = shelf_api.get(path)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_national_copy_does_not_take_a_story_from_its_province(denyut, api, step):
    text = "Produksi tapioka naik 12 persen pada musim panen ini, kata asosiasi."
    national = judged(title="A", text=text, url="https://koran.test/a", date="2026-05-10 08:00")
    local = judged(
        title="B", text=text, url="https://lampung.koran.test/b", date="2026-05-10 09:00"
    )
    for article in [national, local][::step]:
        store(denyut, [article])
    assert votes(api) == votes(api, region="Lampung") == {"C": (1, 0)}


def test_alerts_are_shown_though_no_run_has_published_them(denyut, api, tmp_path):
    denyut("ingest", write_jsonl(tmp_path / "slump.jsonl", quiet_rows() + slump_rows()))
    assert "G" in [alert["sector"] for alert in api.get("alerts").json()]


def test_the_stream_tells_of_news_that_another_process_stores(denyut, api):
    with api.stream("GET", "events") as stream:
        events = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data:"))
        first = next(events)
        store(denyut, [judged(title="Produksi Semen Naik")])
        assert next(events)["revision"] > first["revision"]
