"""The "GDP signal" dashboard."""

from grafana_foundation_sdk.builders import dashboard, table, timeseries
from grafana_foundation_sdk.models import dashboard as model

from denyut.sectors import ECONOMY_WIDE, GDP, NAMES, VOTING_SECTORS
from denyut.signals import MIN_VOTES
from denyut.windows import DEFAULT_WINDOW, STANDARD_WINDOWS
from deploy.grafana.panels import (
    BLUE,
    GREY,
    ORANGE,
    board,
    chart,
    choice,
    everything,
    fixed,
    grid,
    number,
    properties,
    publisher_age,
    words,
)

SECTOR_NAMES = {code: f"{code} · {name}" for code, name in NAMES.items()}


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
