"""Every metric that Denyut exports.

No label takes its values from the news. Stages, outcomes, sectors and windows are fixed lists,
and sources and models are named by the user's own settings.
"""

import time
from collections.abc import Iterable, Mapping, Sequence

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

from denyut.alerts import Alert
from denyut.messages import ClassifiedArticle, CleanArticle, RawArticle
from denyut.signals import Signal, Status

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 300, 1800)
_SIGNAL = ("sector", "window")

OUTCOMES = {
    "scraper": ("fetched", "headline_only", "set_aside", "retried"),
    "cleaner": ("cleaned", "set_aside", "dead", "expired"),
    "classifier": ("up", "down", "price", "neutral", "off_topic", "dead", "expired"),
    "aggregator": ("recorded", "dead", "expired"),
    "archiver": ("recorded", "dead", "expired"),
}

ITEMS = Counter("denyut_items", "Items that a stage has dealt with", ["stage", "outcome"])
LAG = Gauge("denyut_lag_messages", "Messages that wait for a stage's workers", ["stage"])
LATENCY = Histogram(
    "denyut_latency_seconds",
    "From the fetch or reading of an item to the end of this stage",
    ["stage"],
    buckets=_SECONDS,
)
OUTAGE = Gauge("denyut_outage", "1 while this process waits for Kafka, Redis or its disk")

SOURCE_AGE = Gauge(
    "denyut_source_newest_article_age_seconds",
    "Age of a source's newest stored article",
    ["source"],
)
SOURCE_FAILING = Gauge("denyut_source_failing", "1 while a source has a problem", ["source"])
SOURCE_QUEUE = Gauge("denyut_source_waiting_articles", "Listed, and not yet fetched", ["source"])

MODEL = Gauge("denyut_model_in_use", "1 for the model that is judging articles", ["model"])
FALLBACKS = Counter(
    "denyut_model_fallbacks", "Articles that the shipped SVM judged in the chosen model's place"
)

PUBLISHED_AT = Gauge(
    "denyut_publisher_tick_timestamp_seconds",
    "When this process last brought the signals up to date",
)
BALANCE = Gauge("denyut_signal_balance", "(up - down) / (up + down); absent with no votes", _SIGNAL)
LOW = Gauge("denyut_signal_low", "Lower end of the balance's 95% interval", _SIGNAL)
HIGH = Gauge("denyut_signal_high", "Upper end of the balance's 95% interval", _SIGNAL)
NORMAL = Gauge("denyut_signal_normal", "The usual balance for this mix of outlets", _SIGNAL)
VOTES = Gauge("denyut_signal_votes", "Votes in the window", [*_SIGNAL, "direction"])
STATUS = Gauge("denyut_signal_status", "1 for the status that it has", [*_SIGNAL, "status"])
ALERT_RAISED = Gauge("denyut_alert_raised", "1 while a sector is unusually negative", ["sector"])


def start_counting(stage: str) -> None:
    """Prometheus sees no increase in a counter that is born with its first item."""
    for outcome in OUTCOMES[stage]:
        ITEMS.labels(stage, outcome)
    if stage != "scraper":  # Latency is counted from the scraper's fetch.
        LATENCY.labels(stage)


def count_done(stage: str, articles: Sequence[RawArticle | CleanArticle]) -> None:
    now, latency = time.time(), LATENCY.labels(stage)
    counters = {outcome: ITEMS.labels(stage, outcome) for outcome in OUTCOMES[stage]}
    for article in articles:
        if stage == "classifier" and isinstance(article, ClassifiedArticle):
            counters[article.kind].inc()
        elif stage == "cleaner":
            counters["set_aside" if article.set_aside else "cleaned"].inc()
        else:
            counters["recorded"].inc()
        latency.observe(max(now - article.received_at.timestamp(), 0))


def show_signals(signals: Iterable[Signal], alerts: Mapping[str, Alert]) -> None:
    for signal in signals:
        key = signal.sector, signal.window
        VOTES.labels(*key, "up").set(signal.up)
        VOTES.labels(*key, "down").set(signal.down)
        figures = {
            BALANCE: signal.balance,
            LOW: signal.low,
            HIGH: signal.high,
            NORMAL: signal.normal,
        }
        for gauge, figure in figures.items():
            if figure is None:
                gauge.remove(*key)
            else:
                gauge.labels(*key).set(figure)
        for status in Status:
            STATUS.labels(*key, status).set(status is signal.status)
        alert = alerts.get(signal.sector)
        ALERT_RAISED.labels(signal.sector).set(alert is not None and alert.state == "raised")


def hide_signals() -> None:
    """For a worker that is no longer the publisher, whose figures would go stale."""
    for gauge in (BALANCE, LOW, HIGH, NORMAL, VOTES, STATUS, ALERT_RAISED):
        gauge.clear()
