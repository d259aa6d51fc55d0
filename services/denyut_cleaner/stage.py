"""The cleaner's stage function."""

from collections.abc import Sequence
from datetime import datetime

from denyut.clock import WIB, day_of
from denyut.dates import is_possible
from denyut.identity import article_id, story_key
from denyut.messages import PASTED, CleanArticle, RawArticle
from denyut.outlets import channel_of, outlet_of, web_address, why_not_reporting
from denyut_cleaner.boilerplate import strip_boilerplate
from denyut_cleaner.datelines import split_dateline
from denyut_cleaner.page import Page, read_pages
from denyut_cleaner.plain_text import one_line, plain_text, plain_title


def clean(batch: Sequence[RawArticle]) -> list[CleanArticle]:
    return [_clean(raw) for raw in batch]


def lacks_body(raw: RawArticle) -> bool:
    """Whether a fetched page should have held an article's text, and did not."""
    page = read_pages(raw)
    return not (page.set_aside or strip_boilerplate(page.text))


def _clean(raw: RawArticle) -> CleanArticle:
    page = read_pages(raw) if raw.pages else Page()
    url = web_address(raw.url) or web_address(page.url)
    outlet = outlet_of(url, one_line(raw.outlet)) or "unknown"
    title = plain_title(page.title or raw.title)
    dateline, text = split_dateline(strip_boilerplate(page.text or plain_text(raw.text)))

    stated = [moment for moment in (page.published_at, raw.published_at) if moment]
    published_at = _first_possible(stated, raw.received_at)
    day = published_at and day_of(published_at)
    set_aside = raw.set_aside or page.set_aside or why_not_reporting(url)
    if not set_aside and not published_at:
        set_aside = f"impossible date '{stated[0].date()}'" if stated else "no date"
    if not set_aside and not (title or text):
        set_aside = "no title or text"
    # A pasted text is known by itself alone, so that pasting it again can mend its date or outlet.
    known_by = (PASTED, None, "") if raw.source == PASTED and text else (outlet, day, title)
    given_channel = one_line(raw.channel)
    channel = given_channel if raw.source == PASTED else None
    return CleanArticle(
        id=article_id(url, *known_by, text),
        story=story_key(day, title, text),
        source=raw.source,
        url=url or None,
        outlet=outlet,
        channel=channel or channel_of(url) or given_channel or None,
        title=title,
        text=text,
        author=one_line(page.author or raw.author) or None,
        dateline=dateline,
        published_at=published_at,
        edited_at=_first_possible((page.edited_at, raw.edited_at), raw.received_at),
        received_at=raw.received_at,
        set_aside=set_aside,
    )


def _first_possible(moments: Sequence[datetime | None], now: datetime) -> datetime | None:
    possible = (moment for moment in moments if moment and is_possible(moment, now))
    return next((moment.astimezone(WIB) for moment in possible), None)
