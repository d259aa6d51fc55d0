"""The "Pipeline health" dashboard."""

from grafana_foundation_sdk.builders import dashboard, stat, table, timeseries
from grafana_foundation_sdk.models import dashboard as model

from deploy.grafana.panels import (
    GREY,
    ORANGE,
    PROMETHEUS,
    board,
    chart,
    everything,
    grid,
    number,
    properties,
    publisher_age,
    words,
)

SERVICES = 'job=~"scraper|cleaner|classifier|aggregator|archiver"'


def pipeline_health() -> dashboard.Dashboard:
    def a_minute(by: str, which: str) -> str:
        return f"60 * sum by ({by}) (rate(denyut_items_total{{{which}}}[$__rate_interval]))"

    def of_sources(metric: str) -> str:
        return f'max by (source) (denyut_source_{metric}{{source=~"$source"}})'

    # Every worker of a stage reports the lag of the whole group.
    lag = "max by (stage) (denyut_lag_messages)"
    headlines = [
        number(
            "Services down",
            "Of the five services, those with no worker that answers.",
            f"5 - sum(max by (job) (up{{{SERVICES}}}))",
            "none",
            warn_at=1,
        ),
        number(
            "Messages waiting",
            "Over all stages.",
            f"sum({lag})",
            "short",
            warn_at=1000,
        ),
        number(
            "New dead letters",
            "Made in the time range shown. `denyut dead list` has them all, with their reasons.",
            'sum(increase(denyut_items_total{outcome="dead"}[$__range]))',
            "short",
            warn_at=0.5,
        ),
        publisher_age(),
    ]
    firing = grid(
        "Alerts firing",
        "Prometheus's rules that are firing now.",
        ["alertname", "severity", "subject"],
        {
            "Firing": 'max by (alertname, severity, subject) (label_join(ALERTS{alertstate="firing"'
            '}, "subject", "", "job", "stage", "source", "sector"))'
        },
        values=False,
    )
    services = grid(
        "Services",
        "In an outage a worker waits for Kafka, Redis or its disk; its `/health` says which.",
        ["job"],
        {
            "Workers": f"sum by (job) (up{{{SERVICES}}})",
            "Outage": "max by (job) (denyut_outage)",
            "Memory": f"sum by (job) (process_resident_memory_bytes{{{SERVICES}}})",
            "Last start": f"time() - max by (job) (process_start_time_seconds{{{SERVICES}}})",
        },
    )
    yes_or_no = properties(words({"0": ("no", GREY), "1": ("YES", ORANGE)}))
    services.override_by_name("Outage", yes_or_no)
    services.override_by_name("Memory", properties({"unit": "bytes"}))
    services.override_by_name("Last start", properties({"unit": "s", "decimals": 0}))
    buckets = 'rate(denyut_latency_seconds_bucket{stage!="scraper"}[$__rate_interval])'
    flow = [
        chart(
            "Items a minute",
            "What each stage has dealt with, whatever the outcome.",
            "short",
            {"{{stage}}": a_minute("stage", 'outcome!="retried"')},
        ).interval("1m"),
        chart(
            "Lag",
            "Messages that wait for each stage. If it keeps rising, add workers.",
            "short",
            {"{{stage}}": lag},
        ),
        chart(
            "Latency, 95th percentile",
            "From an item's fetch to the end of each stage. Blank while no item passes.",
            "s",
            {"{{stage}}": f"histogram_quantile(0.95, sum by (stage, le) ({buckets}))"},
        ).interval("1m"),
        chart(
            "Set aside, retried or dead, a minute",
            "Some items are always set aside. A jump suggests that a site has changed.",
            "short",
            {
                "{{stage}} {{outcome}}": a_minute(
                    "stage, outcome", 'outcome=~"set_aside|headline_only|retried|dead"'
                )
            },
        ).interval("1m"),
    ]
    sources = grid(
        "Sources",
        "The scraper's log says why a source is failing. Waiting is listed and not yet fetched.",
        ["source"],
        {
            "Failing": of_sources("failing"),
            "Newest article": of_sources("newest_article_age_seconds"),
            "Waiting": of_sources("waiting_articles"),
        },
    )
    sources.override_by_name("Failing", yes_or_no)
    sources.override_by_name("Newest article", properties({"unit": "s", "decimals": 0}))
    ages = chart(
        "Age of the newest article",
        "It climbs overnight and drops with each article. If it only climbs, the source is dead.",
        "s",
        {"{{source}}": of_sources("newest_article_age_seconds")},
    )
    kinds = chart(
        "Kinds a minute",
        "What the classifier decides. Only up and down are votes.",
        "short",
        {"{{outcome}}": a_minute("outcome", 'stage="classifier", outcome!="dead"')},
    )
    models = grid(
        "Model in use",
        "Two rows mean that the classifiers disagree on the model.",
        ["model"],
        {"Workers": "sum by (model) (denyut_model_in_use)"},
    )
    fallbacks = number(
        "Fallbacks",
        "Articles in the time range that the shipped SVM judged because the model had failed.",
        "sum(increase(denyut_model_fallbacks_total[$__range]))",
        "short",
        warn_at=0.5,
    )
    source = (
        dashboard.QueryVariable("source")
        .label("Source")
        .datasource(PROMETHEUS)
        .query("label_values(denyut_source_failing, source)")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
        .multi(True)
        .include_all(True)
        .all_value(".+")
        .current(everything())
    )
    rows: dict[str, list[stat.Panel | table.Panel | timeseries.Panel]] = {
        "Now": [
            *headlines,
            services.span(12).height(8),
            firing.no_value("None").span(12).height(8),
        ],
        "Flow": [*flow],
        "Sources": [sources.span(12).height(8), ages],
        "Classifier": [kinds.interval("1m"), models.span(8).height(8), fallbacks.span(4).height(8)],
    }
    health = board("Pipeline health", "denyut-pipeline-health", "now-6h").with_variable(source)
    for title, panels in rows.items():
        health.with_row(dashboard.Row(title))
        for panel in panels:
            health.with_panel(panel)
    return health.description("Whether news is flowing through every stage, and where it is not.")
