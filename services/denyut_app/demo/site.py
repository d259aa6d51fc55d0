"""The sample site: invented articles behind feeds, sitemaps, indexes and pages like Detik's."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

from denyut.clock import Clock, day_of, start_of

FEED_ITEMS = 10
INDEX_ITEMS = 5
_NOTICE = (
    "SITUS CONTOH: semua berita, perusahaan dan angka di sini rekaan. (A sample: all invented.)"
)


@dataclass(frozen=True)
class SampleArticle:
    number: int
    channel: str
    title: str
    paragraphs: Sequence[str]
    published_at: datetime
    dateline: str = "Jakarta"
    section: str = "bisnis"

    @property
    def path(self) -> str:
        slug = "-".join(re.findall(r"[a-z0-9]+", self.title.lower()))
        return f"/{self.channel}/{self.section}/d-{self.number}/{slug}"


def sample_articles(now: datetime, *, still_to_come: bool) -> list[SampleArticle]:
    """Dated back from `now`. With `still_to_come`, today's appear over the next few minutes."""
    lines = (files("denyut_app.demo") / "sample" / "articles.jsonl").read_text("utf-8").splitlines()
    midnight, articles = start_of(day_of(now)), []
    for number, item in enumerate(map(json.loads, lines), 1):
        if item["days_ago"]:
            moment = midnight + timedelta(days=-item["days_ago"], hours=7 + number % 12)
        else:
            moment = now + timedelta(seconds=15 * number) if still_to_come else midnight
        articles.append(
            SampleArticle(
                number, item["channel"], item["title"], item["body"], moment, item["dateline"]
            )
        )
    return articles


class SampleSite:
    def __init__(self, articles: Sequence[SampleArticle], clock: Clock) -> None:
        self.articles = articles
        self.address = ""
        self._clock = clock

    def answer(self, request: BaseHTTPRequestHandler) -> None:
        found = self.page(request.path)
        content = (found or "Tidak ditemukan").encode()
        kind = "application/xml" if content.startswith(b"<?xml") else "text/html"
        request.send_response(200 if found else 404)
        request.send_header("Content-Type", f"{kind}; charset=utf-8")
        request.send_header("Content-Length", str(len(content)))
        request.end_headers()
        request.wfile.write(content)

    def page(self, target: str) -> str | None:
        parts = urlsplit(target)
        channel, _, name = parts.path.strip("/").partition("/")
        now = self._clock.now()
        published = sorted(
            (one for one in self.articles if one.channel == channel and one.published_at <= now),
            key=lambda one: (one.published_at, one.number),
            reverse=True,
        )
        if name == "rss":
            return self._feed(published[:FEED_ITEMS])
        if name == "sitemap_news.xml":
            return self._sitemap(published[:FEED_ITEMS])
        if name == "indeks":
            query = {key: values[0] for key, values in parse_qs(parts.query).items()}
            number = int(query["page"]) if query.get("page", "").isdecimal() else 1
            return self._index(published, query.get("date", ""), number)
        return next((_article(one) for one in published if f"/d-{one.number}/" in parts.path), None)

    def _feed(self, articles: Sequence[SampleArticle]) -> str:
        items = "".join(
            f"<item><title>{escape(one.title)}</title><link>{self.address}{one.path}</link>"
            f"<pubDate>{format_datetime(one.published_at)}</pubDate></item>"
            for one in articles
        )
        channel = f"<channel><title>{_NOTICE}</title>{items}</channel>"
        return f'<?xml version="1.0"?><rss version="2.0">{channel}</rss>'

    def _sitemap(self, articles: Sequence[SampleArticle]) -> str:
        entries = "".join(
            f"<url><loc>{self.address}{one.path}</loc><news:news>"
            f"<news:publication_date>{one.published_at.isoformat()}</news:publication_date>"
            f"<news:title>{escape(one.title)}</news:title></news:news></url>"
            for one in articles
        )
        return (
            '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
            f'xmlns:news="http://www.google.com/schemas/sitemap-news/0.9">{entries}</urlset>'
        )

    def _index(self, articles: Sequence[SampleArticle], date: str, number: int) -> str:
        of_day = [one for one in articles if f"{day_of(one.published_at):%m/%d/%Y}" == date]
        cards = "".join(
            f'<article class="list-content__item"><h3 class="media__title">'
            f'<a href="{one.path}">{escape(one.title)}</a></h3><div class="media__date">'
            f'<span d-time="{one.published_at.timestamp():.0f}"></span></div></article>'
            for one in of_day[(number - 1) * INDEX_ITEMS : number * INDEX_ITEMS]
        )
        has_more = len(of_day) > number * INDEX_ITEMS
        onward = f'<a href="?page={number + 1}&amp;date={date}">Next</a>' if has_more else ""
        active = f'<a class="pagination__item--active">{number}</a>'
        pager = f'<div class="pagination">{active}{onward}</div>'
        return f"<!doctype html><html><body><p>{_NOTICE}</p>{cards}{pager}</body></html>"


def _article(article: SampleArticle) -> str:
    first, *rest = (f"<p>{escape(paragraph)}</p>" for paragraph in article.paragraphs)
    return f"""<!doctype html><html lang="id"><head><meta charset="utf-8">
<meta name="dtk:publishdate" content="{article.published_at:%Y/%m/%d %H:%M:%S}">
<title>{escape(article.title)}</title></head><body><p>{_NOTICE}</p>
<h1 class="detail__title">{escape(article.title)}</h1>
<div class="detail__author">Redaksi Contoh - Situs Contoh</div>
<div class="detail__body-text"><strong>{escape(article.dateline)}</strong> - {first}
<div class="paradetail"><p>ADVERTISEMENT</p><p>SCROLL TO CONTINUE WITH CONTENT</p></div>
<table class="linksisip"><tr><td>Baca juga: <a href="/">Berita Rekaan Lainnya</a></td></tr></table>
{"".join(rest)}<strong>(cth/cth)</strong></div></body></html>"""


@contextmanager
def serve(site: SampleSite) -> Iterator[str]:
    """Serves `site` on a free loopback port, and yields its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            with suppress(ConnectionError):
                site.answer(self)

        do_POST = do_GET  # noqa: N815

        def log_message(self, format: str, *args: object) -> None:
            """The scraper's own log says what matters."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        site.address = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site.address
        finally:
            server.shutdown()
