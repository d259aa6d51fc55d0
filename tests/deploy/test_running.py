"""The whole deployment but Grafana, run natively, and every dashboard query put to it."""

import asyncio
import json
import math
import re
import threading
import time
from urllib.parse import urlsplit

import httpx
import pytest
import redis

from denyut.clock import Clock
from denyut.kafka import topics
from denyut.kafka.producer import Producer, Record
from denyut.sectors import NAMES
from denyut.settings import Settings
from denyut.signals import MIN_VOTES
from denyut_app.demo.site import sample_articles, serve
from scripts.local_services import free_port, missing_programs
from tests.deploy.project import SCALABLE, Project, dashboards, panels, read_yaml
from tests.deploy.stack import Stack
from tests.support.command import require, wait_for
from tests.support.sites import MockSite, write_sources

PANELS = [panel for dashboard in dashboards().values() for panel in panels(dashboard)]
VARIABLES = {
    variable["name"]: variable
    for dashboard in dashboards().values()
    for variable in dashboard["templating"]["list"]
}
WINDOWS = [option["value"] for option in VARIABLES["window"]["options"]]
SETTINGS = "history_days = 27\nrequest_interval_s = 0\nrequest_timeout_s = 90"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """Has read the sample site, with a damaged model and one poison message for the alerts."""
    require(*missing_programs(), "redis-cli", "prometheus", "wget", "bash")
    project = Project(tmp_path_factory.mktemp("deployment"))
    project.set_up(DENYUT_SOURCES="sources.toml", DENYUT_MODEL="damaged.npz")
    (project.local / "damaged.npz").write_text("not a model")
    (project.local / "denyut.toml").write_text(SETTINGS)
    site = MockSite(sample_articles(Clock().now(), still_to_come=False), Clock())

    # A rate needs a scrape from before the first article, so the site holds the scraper until then.
    is_watched = threading.Event()

    def once_watched(request):
        is_watched.wait(90)
        super(MockSite, site).answer(request)

    site.on("/", once_watched)

    with serve(site) as address, Stack(project) as stack:
        write_sources(project.local, address, ["finance", "jatim"])
        for server in (stack.start("redis"), stack.start_kafka()):
            server.wait_until_healthy()
        step = stack.start("topics")
        assert step.process.wait(60) == 0, step.log.read_text()

        stages = [stack.start(name) for name in (*SCALABLE, "aggregator", "archiver")]
        stack.start("scraper")
        stack.start("web")
        stack.start_prometheus().wait_until_healthy()
        for stage in stages:
            stage.wait_for_log("is consuming")
        wait_for(lambda: stack.value("count(count by (instance) (denyut_items_total))") == 6)
        is_watched.set()
        asyncio.run(send_poison(stack))

        expected = sum(article.channel in ("finance", "jatim") for article in site.articles)
        for stage in ("aggregator", "archiver"):
            done = f'sum(denyut_items_total{{stage="{stage}", outcome="recorded"}})'
            wait_for(lambda done=done: (stack.value(done) or 0) >= expected, 60, done)
        published = f"max(denyut_publisher_tick_timestamp_seconds) > {time.time() + 1}"
        wait_for(lambda: stack.query(published), what=published)
        yield stack


async def send_poison(stack):
    """Through the listener that is published to the host."""
    async with Producer(Settings(kafka=f"127.0.0.1:{stack.ports['9092']}")) as producer:
        await producer.send([Record(topics.RAW, "poison", b"not JSON")])


def fill(expr, **chosen):
    """Puts in the variables' values, as Grafana does."""
    values = {
        "__rate_interval": "2m",
        "__range": "6h",
        "window": VARIABLES["window"]["current"]["value"],
        "sector": "|".join(option["value"] for option in VARIABLES["sector"]["options"]),
        "source": VARIABLES["source"]["allValue"],
        **chosen,
    }
    return re.sub(r"\$(\w+)", lambda found: values[found[1]], expr)


def column(stack, title, heading, **chosen):
    """A table's column, by the first of its labels."""
    [panel] = [panel for panel in PANELS if panel["title"] == title]
    fields = {
        shown: field
        for field, shown in panel["transformations"][-1]["options"]["renameByName"].items()
    }
    [target] = [one for one in panel["targets"] if fields[heading] == f"Value #{one['refId']}"]
    rows = stack.query(fill(target["expr"], **chosen))
    return {next(iter(row["metric"].values())): float(row["value"][1]) for row in rows}


def test_every_health_check_passes_even_with_a_proxy_set(stack):
    proxy = f"http://127.0.0.1:{free_port()}"

    unhealthy = [
        container.name
        for container in stack.containers
        if container.name != "topics"
        and not container.is_healthy(HTTP_PROXY=proxy, http_proxy=proxy)
    ]

    assert unhealthy == []


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_every_query_returns_data(stack, panel):
    now = time.time()
    for target in panel["targets"]:
        expr = fill(target["expr"])
        if target["instant"]:
            found = stack.query(expr)
            samples = [series["value"] for series in found]
        else:
            found = stack.ask("query_range", query=expr, start=now - 60, end=now, step=1)["result"]
            samples = [sample for series in found for sample in series["values"]]

        assert any(math.isfinite(float(value)) for _, value in samples), expr
        wanted = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
        for step in panel.get("transformations", ()):
            names = step["options"].get("include", {}).get("names", ())
            wanted |= {name for name in names if not name.startswith("Value")}
        assert wanted <= {label for series in found for label in series["metric"]}, expr


def test_every_variable_offers_what_is_exported(stack):
    def exported(metric, label):
        return set(stack.ask(f"label/{label}/values", **{"match[]": metric}))

    asked = re.fullmatch(r"label_values\((\w+), (\w+)\)", VARIABLES["source"]["query"])
    sectors = {option["value"] for option in VARIABLES["sector"]["options"]}

    assert set(VARIABLES) == {"window", "sector", "source"}
    assert exported(*asked.groups()) == {"sample-finance", "sample-jatim"}
    assert exported("denyut_signal_votes", "window") == set(WINDOWS)
    assert exported("denyut_signal_votes", "sector") == sectors | {"GDP"}


@pytest.mark.parametrize("window", WINDOWS)
def test_the_tables_show_the_figures_of_the_signals_command(stack, window):
    printed = stack["archiver"].run("denyut", "signals", "--window", window, "--format", "json")
    signals = json.loads(printed.stdout)

    def shown(heading):
        tables = ("Economy-wide news and GDP", "The 17 sectors")
        first, second = (column(stack, title, heading, window=window) for title in tables)
        return first | second

    assert shown("Up").keys() == NAMES.keys()
    for figure in ("up", "down", "balance", "normal", "low", "high"):
        expected = {one["sector"]: one[figure] for one in signals if one[figure] is not None}
        assert shown(figure.capitalize()) == expected
    assert shown("Interval") == {
        one["sector"]: (one["low"] > one["normal"]) - (one["high"] < one["normal"])
        for one in signals
        if one["up"] + one["down"] >= MIN_VOTES
    }


def test_the_dashboard_wants_its_token_and_shows_the_signals_and_the_scrapers_sources(stack):
    address, token = f"http://127.0.0.1:{stack.ports['8750']}", stack["web"].env["DENYUT_WEB_TOKEN"]
    printed = stack["archiver"].run("denyut", "signals", "--format", "json")

    with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {token}"}) as api:
        assert api.get("/api/signals").json() == json.loads(printed.stdout)
        assert [one["state"] for one in api.get("/api/sources").json()] == ["working"] * 2
    assert httpx.get(f"{address}/api/signals").status_code == 401


def test_both_aggregators_are_scraped_and_one_exports_the_signals(stack):
    assert column(stack, "Services", "Workers")["aggregator"] == 2
    assert stack.value("count(count by (instance) (denyut_signal_votes))") == 1


def test_the_rules_name_real_metrics_and_fire_for_the_two_planted_faults(stack):
    rules = [
        rule
        for group in read_yaml("deploy/prometheus/rules.yml")["groups"]
        for rule in group["rules"]
    ]
    named = {name for rule in rules for name in re.findall(r"(?:denyut|process)_\w+", rule["expr"])}
    firing = stack.query('ALERTS{alertstate="firing", severity!="info"}')

    assert named <= set(stack.ask("label/__name__/values"))
    assert {(one["metric"]["alertname"], one["metric"].get("stage")) for one in firing} == {
        ("DenyutDeadLetters", "cleaner"),
        ("DenyutModelFallback", None),
    }


def test_redis_wants_its_password_and_keeps_every_write(stack):
    url = stack["aggregator"].env["DENYUT_REDIS"]
    promised = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}

    with redis.Redis.from_url(url, decode_responses=True) as client:
        assert client.config_get(*promised) == promised
    with (
        redis.Redis.from_url(f"redis://127.0.0.1:{urlsplit(url).port}") as stranger,
        pytest.raises(redis.AuthenticationError),
    ):
        stranger.ping()


def test_the_topics_step_is_safe_to_repeat(stack):
    step = stack["topics"]

    again = step.run(*step.command(), "--format", "json")

    results = {one["topic"]: one["result"] for one in json.loads(again.stdout)}
    assert results == dict.fromkeys(topics.TOPICS, "unchanged")


def test_health_checks_fail_while_redis_is_down(stack):
    """Last, since it disturbs the others."""
    server, aggregator = stack["redis"], stack["aggregator"]

    server.kill()
    aggregator.wait_until(lambda: not aggregator.is_healthy(), "the outage to show")
    assert not server.is_healthy()

    server.start(server.process.args).wait_until_healthy()
    aggregator.wait_until_healthy()
