import pytest

from denyut.clock import Clock
from denyut_app.demo.site import serve
from tests.support.articles import judged
from tests.support.command import wait_for
from tests.support.dashboard import id_of, offline, served, store, titles, votes
from tests.support.sites import MockSite, write_sources


def finished_job(api):
    def latest():
        [job, *_] = api.get("jobs").json()
        return job if job["state"] in ("done", "failed") else None

    return wait_for(latest)


def test_a_pasted_article_is_judged_and_counts_once(api):
    pasted = {"title": "Penjualan Mobil di Lampung Turun 15 Persen", "day": "2026-05-10"}

    first, second = (api.post("articles", json=pasted) for _ in range(2))

    assert (first.status_code, second.json()) == (201, first.json())
    assert votes(api, region="Lampung") == {"G": (0, 1)}
    for fault in ({"title": " "}, {"url": "javascript:alert(1)"}, {"day": "2999-01-01"}):
        assert api.post("articles", json=pasted | fault).status_code == 422
    assert len(titles(api)) == 1


def test_pasting_again_mends_a_date_and_never_replaces_another_article(api):
    pasted = {"text": "Penjualan mobil di Kecamatan Candipuro turun 15 persen.", "province": "18"}
    for day in ("2026-02-05", "2026-05-02"):
        api.post("articles", json=pasted | {"day": day})
    assert votes(api, region="Lampung", window="quarter") == {"G": (0, 1)}
    assert votes(api, as_of="2026-02-28") == {}

    link = {"url": "https://koran.test/ekonomi", "day": "2026-05-10"}
    answers = [api.post("articles", json=link | {"title": title}) for title in ("Satu", "Dua")]
    assert [answer.status_code for answer in answers] == [201, 409]


def test_an_upload_is_ingested_and_a_bad_one_says_why(api):
    saved = "Berita Mei\nJudul;Tanggal\nPenjualan Mobil Naik;10 Mei 2026\n;10 Mei 2026\n"

    assert api.post("uploads?name=../berita mei.csv", content=saved).status_code == 202
    job = finished_job(api)
    assert (job["state"], job["read"], job["not_counted"]) == ("done", 2, 1)
    assert votes(api) == {"G": (1, 0)}

    unclear = "judul,tanggal\nPenjualan Motor Naik,05/06/2026\nTanpa Tanggal,"
    api.post("uploads?name=a.csv", content=unclear)
    assert "choose a date order" in str(finished_job(api))
    api.post("uploads?name=a.csv&date_order=month-first", content=unclear)
    assert (finished_job(api)["warnings"], votes(api)) == (["no date (1)"], {"G": (2, 0)})

    api.post("uploads?name=angka.csv", content="a,b\n1,2")
    job = finished_job(api)
    assert job["state"] == "failed"
    assert "title" in " ".join([job["message"], *job["warnings"]])
    assert "denyut-upload" not in str(job)


def test_an_outlet_on_this_machine_is_refused_unasked(api):
    site = MockSite([], Clock())
    with serve(site) as address:
        answer = api.post("sources", json={"address": f"{address}/finance/rss"})

    assert (answer.status_code, site.requests) == (422, [])
    assert not any(source["is_added"] for source in api.get("sources").json())


def test_setting_up_a_province_adds_its_outlets_and_starts_the_backfill(denyut, tmp_path):
    with served(denyut, env=offline(tmp_path)) as api:
        job = api.post("set-up", json={"province": "Lampung", "quarter": "2026Q2"}).json()
        added = [source["name"] for source in api.get("sources").json() if source["is_added"]]

        assert (job["kind"], job["subject"]) == ("backfill", "Lampung 2026Q2")
        assert {"lampung.antaranews.com", "lampung.tribunnews.com"} <= set(added)
        wait_for(lambda: "tribunnews" in str(api.get("jobs").json()[0]["warnings"]))
        assert [api.delete(f"sources/{added[0]}").status_code for _ in range(2)] == [204, 404]
        future = api.post("set-up", json={"province": "18", "quarter": "2999Q1"})
        assert "has not begun" in future.json()["detail"]


def test_a_run_serves_the_dashboard_with_its_sources_health(denyut, tmp_path):
    with serve(MockSite([], Clock())) as address:
        env = {
            "DENYUT_SOURCES": str(write_sources(tmp_path, f"{address}/gone", ["finance"])),
            "DENYUT_HISTORY_DAYS": "0",
            "DENYUT_METRICS_PORT": "0",
        }
        with served(denyut, "run", env=env) as api:
            [problem, *_] = wait_for(lambda: api.get("sources").json()[0]["problems"])
            assert "404" in problem


def test_an_alias_tags_stored_articles_and_later_ones(denyut, api):
    store(denyut, [judged(title="Panen Lada di Bumisekala Naik")])
    assert votes(api, region="1801") == {}

    api.post("aliases", json={"alias": "Bumi Sekala", "region": "Lampung Barat"})
    store(denyut, [judged(title="Wisata di Bumi Sekala Ramai")])

    assert votes(api, region="bumi sekala") == {"C": (2, 0)}
    api.delete("aliases", params={"alias": "Bumi Sekala"})
    assert api.get("article", params=id_of(api, "lada")).json()["regions"] == []


@pytest.mark.parametrize(
    "saved", ["alias,region\nBumi Sekala,1801", "\ufeffNama;Wilayah\r\n\r\nBumi Sekala;lambar\r\n"]
)
def test_aliases_may_be_edited_by_hand_and_a_slip_there_stops_nothing(denyut, saved):
    store(denyut, [judged(title="Panen Lada di Bumi Sekala Naik")])
    (denyut.data / "aliases.csv").write_text(saved, encoding="utf-8")
    assert len(denyut.records("articles", "--region", "1801")) == 1

    (denyut.data / "aliases.csv").write_text("alias,region\nBumi Sekala,Atlantis")
    result = denyut("articles", "--region", "1801")
    assert "Panen Lada" in result.stdout
    assert "aliases.csv, row 2" in result.stderr
