import asyncio
from datetime import datetime, timedelta

import httpx
import pytest

from denyut.clock import WIB, Clock
from denyut.database import Database
from denyut.settings import Settings
from denyut.sqlite_stores import SqliteLedger, SqliteMemory
from denyut_aggregator.publisher import Publisher
from denyut_app.demo.setup import demo_sources
from denyut_app.demo.site import sample_articles, serve
from denyut_app.embedded import Embedded
from denyut_app.pipeline import record
from scripts.local_services import free_port
from tests.support.articles import judged
from tests.support.command import Denyut, wait_for
from tests.support.news import quiet_rows, slump_rows, write_jsonl
from tests.support.sites import FastClock, MockSite, reply, webhook, write_sources


@pytest.fixture
def site():
    clock = Clock()
    site = MockSite(sample_articles(clock.now(), still_to_come=False), clock)
    with serve(site):
        yield site


@pytest.fixture
def denyut(tmp_path, site):
    sources = write_sources(tmp_path, site.address, ["finance", "jatim"])
    return Denyut(tmp_path / "data", sources=sources, request_interval_s=0, history_days=0)


def test_the_demo_ends_in_the_signals_and_leaves_real_data_alone(denyut):
    table = denyut("demo", "--once").stdout
    manufacturing = next(line for line in table.splitlines() if "Manufacturing" in line)
    assert "SAMPLE" in table
    assert "below normal" in manufacturing
    assert len(denyut.records("articles", "--data", denyut.data / "denyut-demo")) == 320
    assert denyut.records("articles") == []


def test_backfill_reports_each_source_and_a_second_run_fetches_nothing(denyut):
    today = Clock().today()
    days = (
        "--from",
        today - timedelta(days=3),
        "--to",
        today - timedelta(days=1),
        "--source",
        "sample-finance",
    )
    [first], [second] = denyut.records("backfill", *days), denyut.records("backfill", *days)
    assert (first["days_complete"], second["days_complete"], second["fetched"]) == (3, 3, 0)
    assert len(denyut.records("articles")) == first["fetched"] > 20
    coverage = denyut.records("sources", "coverage", "--window", "4d", "--source", "sample-finance")
    assert [day["state"] for day in coverage] == ["complete"] * 3 + ["not_collected"]


def test_sources_check_says_which_work_and_why_the_others_do_not(denyut, site):
    site.on("/jatim/bisnis/", reply(403))
    works, fails = denyut.records("sources", "check", status=1)
    assert (works["works"], works["problems"], fails["works"]) == (True, [], False)
    assert "HTTP 403" in fails["problems"][0]
    assert not denyut.data.exists()


def test_a_run_in_which_no_source_works_fails_and_signals_says_so(denyut, site):
    site.on("/", reply(404))
    assert "no source works" in denyut("run", "--once", status=1).stderr
    assert "sample-finance" in denyut("signals").stderr
    assert all("HTTP 404" in one["problems"][0] for one in denyut.records("sources", "status"))


def test_run_serves_metrics_and_sends_an_alert_once_even_across_restarts(denyut, tmp_path, site):
    port, notices = free_port(), []
    site.on("/hook", reply(500), times=1)
    site.on("/hook", webhook(notices))
    env = {"DENYUT_METRICS_PORT": str(port), "DENYUT_NOTIFY": f"json://{site.address[7:]}/hook"}
    process = denyut.start("run", env=env)
    try:
        wait_for(lambda: site.asked("/d-"))
        denyut("ingest", write_jsonl(tmp_path / "slump.jsonl", quiet_rows() + slump_rows()))
        wait_for(lambda: any(notice["title"].endswith("raised for G") for notice in notices))
        metrics = httpx.get(f"http://127.0.0.1:{port}/metrics").text
        assert httpx.get(f"http://127.0.0.1:{port}/health").json()["healthy"]
    finally:
        process.terminate()
    assert process.wait() == 0
    assert 'denyut_alert_raised{sector="G"} 1.0' in metrics
    assert 'denyut_model_in_use{model="transformer' in metrics

    denyut("run", "--once", env=env)
    assert sum(notice["title"].endswith("for G") for notice in notices) == 1


def test_a_single_run_that_is_stopped_does_not_claim_success(denyut, site):
    process = denyut.start("run", "--once", env={"DENYUT_REQUEST_INTERVAL_S": "0.5"})
    wait_for(lambda: site.requests)
    process.terminate()
    assert process.wait() == 1


def test_a_damaged_model_falls_back_to_the_shipped_one_visibly(denyut, tmp_path):
    (tmp_path / "broken.npz").write_text("broken")
    assert "SVM stands in" in denyut("run", "--once", "--model", "broken.npz").stderr
    assert {one["model"][:12] for one in denyut.records("articles")} == {"svm+fallback"}
    assert "no model" in denyut("run", "--once", "--model", "typo.npz", status=1).stderr


def test_windows_roll_on_at_midnight_with_no_news(tmp_path):
    clock, sent = FastClock(datetime(2026, 5, 16, 23, tzinfo=WIB), speed=1), []

    async def send(updates, alerts):
        sent.append({(one.sector, one.window): one for one in updates})

    with Database(tmp_path) as database:
        record([judged(title="A", date="2026-05-10")], database)
        publisher = Publisher(SqliteLedger(database), SqliteMemory(database), clock, send)
        for hours in (0, 0.5, 1):
            clock.jump(hours=hours)
            asyncio.run(publisher.tick())

    before, after = (updates["C", "7d"] for updates in sent)
    assert (before.up, after.up) == (1, 0)
    assert after.revision > before.revision


def test_a_source_that_stays_dead_reaches_a_person_once_and_again_when_it_recovers(tmp_path, site):
    clock, notices = FastClock(Clock().now(), speed=100), []
    site.on("/hook", webhook(notices))
    site.on("/finance/", reply(500))
    settings = Settings(notify=f"json://{site.address[7:]}/hook", history_days=0)

    async def run(pipeline):
        task = asyncio.create_task(pipeline.run(once=False))
        await asyncio.to_thread(wait_for, lambda: notices)
        site.mend()
        site.on("/hook", webhook(notices))
        await asyncio.to_thread(wait_for, lambda: len(notices) > 1)
        task.cancel()

    with Database(tmp_path) as database:
        asyncio.run(
            run(Embedded(database, demo_sources(site.address, ["finance"]), settings, clock))
        )

    titles = [notice["title"] for notice in notices]
    assert titles == ["Denyut: sample-finance is failing", "Denyut: sample-finance recovered"]
