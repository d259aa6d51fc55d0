"""What both dashboards are made of.

Colours are blue and orange, and always repeat a sign, a word or a line's style.
"""

from collections.abc import Mapping

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common as option
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

PROMETHEUS = option.DataSourceRef(type_val="prometheus", uid="prometheus")
BLUE, ORANGE, GREY = "#3d9bd9", "#e69f00", "#8e8e8e"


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
