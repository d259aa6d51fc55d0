"""The demo's sources, settings and data folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import SecretStr

from denyut.database import FILE_NAME
from denyut.errors import InputError
from denyut.settings import Settings
from denyut_scraper.sources import Source

_CHANNELS = ("finance", "jatim", "news")
_SAMPLE_DAYS = 27


def demo_sources(address: str, channels: Sequence[str] = _CHANNELS) -> list[Source]:
    return [
        Source(
            name=f"sample-{channel}",
            feeds=(f"{address}/{channel}/rss",),
            sitemaps=(f"{address}/{channel}/sitemap_news.xml",),
            index=f"{address}/{channel}/indeks?date={{month}}%2F{{day}}%2F{{year}}&page={{page}}",
            business="/",
            whole_page="single=1",
        )
        for channel in channels
    ]


def demo_settings(settings: Settings) -> Settings:
    """Invented news must reach neither the real counts nor anyone's inbox."""
    changes = {
        "data": settings.data / "denyut-demo",
        "kafka": None,
        "redis": None,
        "notify": SecretStr(""),
        "request_interval_s": 0,
        "poll_interval_s": 5,
        "history_days": _SAMPLE_DAYS,
    }
    return settings.model_copy(update=changes)


@contextmanager
def fresh_folder(folder: Path) -> Iterator[None]:
    """The sample's dates move with the day, so an earlier demo's data cannot be added to."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "demo.lock", timeout=0):
            for stale in folder.glob(f"{FILE_NAME}*"):
                stale.unlink()
            yield
    except Timeout:
        raise InputError(f"another demo is running in {folder}") from None
