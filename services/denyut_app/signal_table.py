"""Signals, laid out for a person."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from denyut.sectors import GDP, NAMES
from denyut.signals import Signal, Status
from denyut_app.output import Format, write_records

# Each status has its own words and mark, so that colour is never needed.
_STATUSES = {
    Status.BELOW_NORMAL: ("▼ below normal", "bold red"),
    Status.ABOVE_NORMAL: ("▲ above normal", "bold blue"),
    Status.NORMAL: ("normal", ""),
    Status.TOO_LITTLE_NEWS: ("too little news", "dim"),
    Status.TOO_LITTLE_HISTORY: ("too little history", "dim"),
    Status.NO_NEWS: ("no news", "dim"),
    Status.NOT_COLLECTED: ("not collected", "dim"),
}
_LEGEND = (
    "balance = (up − down) / (up + down). normal = the sector's usual balance.\n"
    "plans = the up/down votes that are plans or forecasts."
)


def write_signals(signals: Sequence[Signal], form: Format, title: str = "GDP signals") -> None:
    if form is not Format.TABLE:
        records = (signal.model_dump(mode="json") for signal in signals)
        write_records(records, form, list(Signal.model_fields))
        return
    table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False, header_style="underline")
    table.add_column("sector", no_wrap=True)
    for heading in ("up", "down", "plans", "balance", "95% range", "normal"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("status", no_wrap=True)
    for signal in signals:
        words, style = _STATUSES[signal.status]
        table.add_row(
            f"{signal.sector:4} {NAMES[signal.sector]}",
            *_figures(signal),
            Text(words),
            style=f"bold {style}" if signal.sector == GDP else style,
        )
    first = signals[0]
    days = (first.as_of - first.first_day).days + 1
    # Wide enough for every column: a narrow terminal wraps the lines, and no figure is cut.
    console = Console(highlight=False, markup=False, width=120)
    collected = f"news on {first.days_collected} of {days} days"
    console.print(f"{title}, {first.first_day} to {first.as_of} ({collected})\n", style="bold")
    console.print(table)
    console.print(f"\n{_LEGEND}", style="dim")


def _figures(signal: Signal) -> tuple[str, ...]:
    if signal.status is Status.NOT_COLLECTED:
        return ("-",) * 6
    if signal.balance is None:
        return "0", "0", "-", "-", "-", "-"
    return (
        str(signal.up),
        str(signal.down),
        f"{signal.forward_up}/{signal.forward_down}",
        f"{signal.balance:+.2f}",
        f"{signal.low:+.2f} {signal.high:+.2f}",
        f"{signal.normal:+.2f}",
    )
