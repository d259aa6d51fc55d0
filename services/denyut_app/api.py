"""The Python API. Each function returns plain dictionaries, which pandas takes as they are."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from denyut.aliases import read_aliases, tagger_of
from denyut.catalogue import tags_of
from denyut.clock import Clock, parse_day
from denyut.dates import parse_time
from denyut.errors import InputError
from denyut.messages import TIMINGS, RawArticle
from denyut.settings import load_settings
from denyut.windows import Window
from denyut_app.commands.files import TAGGED_COLUMNS
from denyut_app.pipeline import judge
from denyut_app.state import open_state, signals_of
from denyut_classifier.fallback import ModelWithFallback

Row = dict[str, Any]
Day = date | str

_LONGEST_HEADLINE = 200
_model = lru_cache(maxsize=2)(ModelWithFallback)


def classify(
    texts: Iterable[str | Mapping[str, Any]] | str | Mapping[str, Any], *, model: str | None = None
) -> list[Row]:
    """A row for each text, as `denyut classify` prints it. Nothing is stored.

    A text is a headline, an article, or a mapping with `title`, `text` or both, and perhaps
    `published_at` and `url`. A data frame with those columns will do too.
    """
    settings, now = load_settings(model=model), Clock().now()
    if hasattr(texts, "columns"):  # Going through a data frame would give its columns' names.
        texts = texts.to_dict("records")  # type: ignore[attr-defined]
    raws = [_raw(one, now) for one in ([texts] if isinstance(texts, str | Mapping) else texts)]
    tagger = tagger_of(read_aliases(settings.data))
    judged = judge(raws, _model(settings.model))
    rows = (one.model_dump(mode="json") | tags_of(one, tagger) for one in judged)
    return [{name: row[name] for name in TAGGED_COLUMNS} for row in rows]


def signals(
    as_of: Day | Iterable[Day] | None = None,
    *,
    window: str | int = "30d",
    timing: str | None = None,
    region: str | None = None,
    data: Path | str | None = None,
) -> list[Row]:
    """A row for each sector, as `denyut signals` prints it, for today or for each day given."""
    is_many = isinstance(as_of, Iterable) and not isinstance(as_of, str)
    given: Any = as_of if is_many else [as_of or Clock().today()]
    if timing not in (None, *TIMINGS):
        raise InputError(f"timing is {timing!r}, not one of {', '.join(TIMINGS)}")
    try:
        days, length = [parse_day(str(day)[:10]) for day in given], Window.parse(str(window))
    except ValueError as error:
        raise InputError(str(error)) from None
    settings = load_settings(data=data)
    with open_state(settings, create=False) as state:
        history = signals_of(state, settings, length, days, timing, region)
    return [vars(one) | {"status": one.status.value} for day in history for one in day]


def _raw(given: object, now: datetime) -> RawArticle:
    if isinstance(given, str):
        is_headline = len(given) <= _LONGEST_HEADLINE and "\n" not in given.strip()
        given = {"title" if is_headline else "text": given}
    if not isinstance(given, Mapping) or not {"title", "text"} & given.keys():
        raise InputError(f"expected a string, or a mapping with title or text; got {given!r:.60}")
    # pandas gives a missing cell as NaN.
    title, text, url = (
        value if isinstance(value := given.get(name), str) else ""
        for name in ("title", "text", "url")
    )
    when = parse_time(str(given.get("published_at") or ""))
    return RawArticle(
        source="python", title=title, text=text, url=url, published_at=when, received_at=now
    )
