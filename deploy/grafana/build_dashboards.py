#!/usr/bin/env python3
"""Writes dashboards/*.json, which Grafana loads. Edit this file, run it, and commit both.

Colours are blue and orange, and always repeat a sign, a word or a line's style.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, table, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as option
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from denyut.sectors import ECONOMY_WIDE, GDP, NAMES, VOTING_SECTORS
from denyut.signals import MIN_VOTES
from denyut.windows import DEFAULT_WINDOW, STANDARD_WINDOWS

FOLDER = Path(__file__).with_name("dashboards")
PROMETHEUS = option.DataSourceRef(type_val="prometheus", uid="prometheus")
BLUE, ORANGE, GREY = "#3d9bd9", "#e69f00", "#8e8e8e"
SERVICES = 'job=~"scraper|cleaner|classifier|aggregator|archiver"'
SECTOR_NAMES = {code: f"{code} · {name}" for code, name in NAMES.items()}


def query(name: str, expr: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().datasource(PROMETHEUS).ref_id(name).expr(expr)


def properties(values: Mapping[str, object]) -> list[model.DynamicConfigValue]:
    return [model.DynamicConfigValue(name, value) for name, value in values.items()]


def fixed(colour: str) -> model.FieldColor:
    return model.FieldColor(mode=model.FieldColorModeId.FIXED, fixed_color=colour)


def words(meanings: Mapping[str, tuple[str, str]]) -> dict[str, object]:
    """Shows each of a column's values as a text in a colour."""
    results = {value: model.ValueMappingResult(*shown) for value, shown in meanings.items()}
    return {"mappings": [model.ValueMap(results)], "custom.cellOptions": {"type": "color-text"}}


def number(title: str, about: str, expr: str, unit: str, warn_at: float | None) -> stat.Panel:
    steps = [model.Threshold(None, "text")]
    if warn_at is not None:
        steps.append(model.Threshold(warn_at, ORANGE))
    return (
        stat.Panel()
        .title(title)
        .description(about)
        .datasource(PROMETHEUS)
        .with_target(query("A", expr).instant())
        .unit(unit)
        .decimals(0)
        .no_value("Not reported")
        .thresholds(dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps))
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(option.BigValueGraphMode.NONE)
        .span(6)
        .height(4)
    )


def chart(title: str, about: str, unit: str, lines: Mapping[str, str]) -> timeseries.Panel:
    """`lines` has a query for each legend."""
    legend = common.VizLegendOptions().show_legend(True).calcs(["lastNotNull"])
    panel = (
        timeseries.Panel()
        .title(title)
        .description(about)
        .datasource(PROMETHEUS)
        .unit(unit)
        .min(0)
        .line_width(2)
        .legend(legend)
        .tooltip(common.VizTooltipOptions().mode(option.TooltipDisplayMode.MULTI))
        .span(12)
        .height(8)
    )
    for at, (name, expr) in enumerate(lines.items()):
        panel.with_target(query(chr(ord("A") + at), expr).legend_format(name).range())
    return panel


def grid(
    title: str, about: str, labels: list[str], columns: Mapping[str, str], *, values: bool = True
) -> table.Panel:
    """A row for each set of `labels`, and unless `values` is off a column for each query."""
    panel = table.Panel().title(title).description(about).datasource(PROMETHEUS).span(24)
    headings = {label: label.capitalize() for label in labels}
    for at, (heading, expr) in enumerate(columns.items()):
        name = chr(ord("A") + at)
        panel.with_target(query(name, expr).instant().format(PromQueryFormat.TABLE))
        if values:
            headings[f"Value #{name}" if len(columns) > 1 else "Value"] = heading
    steps = {
        "merge": {},
        "filterFieldsByName": {"include": {"names": list(headings)}},
        "sortBy": {"sort": [{"field": labels[0]}]},
        "organize": {
            "indexByName": {field: at for at, field in enumerate(headings)},
            "renameByName": headings,
        },
    }
    for step, options in steps.items():
        panel.with_transformation(model.DataTransformerConfig(step, options=options))
    # An empty cell takes the base colour.
    plain = dashboard.ThresholdsConfig().steps([model.Threshold(None, "text")])
    return panel.no_value("–").thresholds(plain.mode(model.ThresholdsMode.ABSOLUTE))


def signal(figure: str, sectors: str, more: str = "") -> str:
    """`max` drops the worker's address, so that a line goes on when the publisher changes."""
    return f'max by (sector) (denyut_signal_{figure}{{{sectors}, window="$window"{more}}})'


def votes(sectors: str, direction: str) -> str:
    return signal("votes", sectors, f', direction="{direction}"')


def signal_table(title: str, sectors: str) -> table.Panel:
    balance, normal, low, high = (
        signal(figure, sectors) for figure in ("balance", "normal", "low", "high")
    )
    up, down = votes(sectors, "up"), votes(sectors, "down")
    side = f"({low} > bool {normal}) - ({high} < bool {normal})"
    columns = {
        "Balance": balance,
        "Normal": normal,
        "Distance": f"{balance} - {normal}",
        "Low": low,
        "High": high,
        "Interval": f"({side}) and ({up} + {down} >= {MIN_VOTES})",
        "Up": up,
        "Down": down,
        "Alert": f"max by (sector) (denyut_alert_raised{{{sectors}}})",
    }
    about = (
        "Balance is (up − down) / (up + down), and blank with no votes. Most news is good, so "
        "read its distance from the normal, not its sign. Low and High bound the 95% interval, "
        f"which is compared with the normal from {MIN_VOTES} votes on. Alert ignores the window."
    )
    names = {code: model.ValueMappingResult(name) for code, name in SECTOR_NAMES.items()}
    sides = {
        "-1": ("▼ below normal", ORANGE),
        "0": ("spans normal", "text"),
        "1": ("▲ above normal", BLUE),
    }
    return (
        grid(title, about, ["sector"], columns)
        .override_by_name(
            "Sector", properties({"mappings": [model.ValueMap(names)], "custom.width": 220})
        )
        .override_by_regexp("/^(Balance|Normal|Distance|Low|High)$/", properties({"decimals": 2}))
        .override_by_name("Interval", properties({**words(sides), "custom.width": 150}))
        .override_by_name("Alert", properties(words({"0": ("no", GREY), "1": ("RAISED", ORANGE)})))
    )


def balance_chart(title: str, sectors: str) -> timeseries.Panel:
    about = (
        "The balance as it stood at each moment, in its 95% interval. The dashed line is the "
        "normal. A gap means no votes in the window, or no publisher."
    )
    lines = {name: signal(name.lower(), sectors) for name in ("Balance", "Normal", "Low", "High")}
    edge = {
        "color": fixed(BLUE),
        "custom.lineWidth": 0,
        "custom.showPoints": "never",
        "custom.hideFrom": {"legend": True, "tooltip": False, "viz": False},
    }
    dashed = {"color": fixed(ORANGE), "custom.lineStyle": {"fill": "dash", "dash": [8, 6]}}
    band = {"custom.fillBelowTo": "Low", "custom.fillOpacity": 15}
    return (
        chart(title, about, "none", lines)
        .min(-1)
        .max(1)
        .decimals(2)
        .no_value("No votes")
        .override_by_name("Balance", properties({"color": fixed(BLUE)}))
        .override_by_name("Normal", properties(dashed))
        .override_by_name("Low", properties(edge))
        .override_by_name("High", properties({**edge, **band}))
    )


def choice(name: str, texts: Mapping[str, str]) -> dashboard.CustomVariable:
    listed = ",".join(f"{text} : {value}".replace(",", r"\,") for value, text in texts.items())
    options = [model.VariableOption(False, text, value) for value, text in texts.items()]
    variable = dashboard.CustomVariable(name).label(name.capitalize())
    return variable.values(listed).options(options).allow_custom_value(False)


def board(title: str, uid: str, since: str) -> dashboard.Dashboard:
    others = dashboard.DashboardLink("Denyut").type(model.DashboardLinkType.DASHBOARDS)
    return (
        dashboard.Dashboard(title)
        .uid(uid)
        .tags(["denyut"])
        .link(others.tags(["denyut"]))
        .timezone("Asia/Jakarta")
        .time(since, "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
    )


def everything() -> model.VariableOption:
    return model.VariableOption(True, ["All"], ["$__all"])


def publisher_age() -> stat.Panel:
    return number(
        "Since the publisher's last check",
        "Up to a scrape interval is usual. Over a minute, the signals are not being updated.",
        "time() - max(denyut_publisher_tick_timestamp_seconds > 0)",
        "s",
        warn_at=60,
    ).no_value("No publisher")


def gdp_signal() -> dashboard.Dashboard:
    gdp, totals = f'sector="{GDP}"', f'"{ECONOMY_WIDE}|{GDP}"'
    windows = {
        str(one): f"{one.days} days" if one.days else "This quarter" for one in STANDARD_WINDOWS
    }
    default = model.VariableOption(True, windows[str(DEFAULT_WINDOW)], str(DEFAULT_WINDOW))
    sectors = choice("sector", {code: SECTOR_NAMES[code] for code in VOTING_SECTORS})
    balance = number(
        "GDP balance",
        "The sectors' balances, from −1 to +1, weighted by their share of GDP.",
        signal("balance", gdp),
        "none",
        warn_at=None,
    )
    distance = number(
        "Distance from normal",
        "The GDP balance less its normal. Below zero, the news is worse than usual.",
        f"{signal('balance', gdp)} - {signal('normal', gdp)}",
        "none",
        warn_at=None,
    )
    alerts = number(
        "Alerts raised",
        "Rows of the tables below whose news has turned unusually negative.",
        "sum(max by (sector) (denyut_alert_raised))",
        "none",
        warn_at=1,
    )
    counts = chart(
        "Votes behind GDP",
        "Votes in the window, over the 17 sectors. A story can vote in several.",
        "short",
        {"Up": votes(gdp, "up"), "Down": votes(gdp, "down")},
    )
    counts.override_by_name("Up", properties({"color": fixed(BLUE)}))
    counts.override_by_name("Down", properties({"color": fixed(ORANGE), "custom.fillOpacity": 20}))
    each = balance_chart("${sector:text}", 'sector=~"$sector"')
    return (
        board("GDP signal", "denyut-gdp-signal", "now-7d")
        .description("Whether the news on each sector of GDP is better or worse than usual.")
        .with_variable(choice("window", windows).current(default))
        .with_variable(sectors.multi(True).include_all(True).current(everything()))
        .with_row(dashboard.Row("The whole economy"))
        .with_panel(balance.decimals(2).no_value("No votes"))
        .with_panel(distance.decimals(2).no_value("No votes"))
        .with_panel(alerts)
        .with_panel(publisher_age())
        .with_panel(balance_chart("GDP balance and its normal", gdp))
        .with_panel(counts.decimals(0))
        .with_panel(signal_table("Economy-wide news and GDP", f"sector=~{totals}").height(5))
        .with_row(dashboard.Row("Sectors now"))
        .with_panel(signal_table("The 17 sectors", f"sector!~{totals}").height(19))
        .with_row(dashboard.Row("Sectors over time"))
        .with_panel(each.repeat("sector").repeat_direction("h").max_per_row(3).span(24))
    )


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
        "Articles in the time range that the shipped SVM judged because the model did not load.",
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


def render() -> dict[str, str]:
    """The text of each file, by its name."""
    files = {}
    for name, builder in (("gdp-signal", gdp_signal()), ("pipeline-health", pipeline_health())):
        content: dict[str, Any] = json.loads(JSONEncoder().encode(builder.build()))
        for at, panel in enumerate(content["panels"], 1):
            panel["id"] = at
        files[f"{name}.json"] = json.dumps(content, indent=2, sort_keys=True) + "\n"
    return files


if __name__ == "__main__":
    for file_name, text in render().items():
        (FOLDER / file_name).write_text(text, encoding="utf-8", newline="\n")
