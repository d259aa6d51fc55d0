import asyncio
from datetime import timedelta
from email.utils import format_datetime

import pytest

from denyut.clock import Clock
from denyut.errors import InputError
from denyut.settings import Settings
from denyut_scraper import discovery
from denyut_scraper.guard import Guard
from denyut_scraper.presets import presets
from denyut_scraper.sources import PublicSource
from tests.support.sites import hang, reply


def feed(link="/berita/panen-naik", days_old=0):
    when = format_datetime(Clock().now() - timedelta(days=days_old))
    item = f"<item><title>Panen Naik</title><link>{link}</link><pubDate>{when}</pubDate></item>"
    return reply(body=f'<rss version="2.0"><channel>{item if link else ""}</channel></rss>')


def sitemap(news):
    title = "<n:news><n:title>Panen Naik</n:title></n:news>" if news else ""
    return reply(body=f'<urlset xmlns:n="n"><url><loc>/berita/panen</loc>{title}</url></urlset>')


def home(*feeds):
    links = (f'<link rel="alternate" type="application/rss+xml" href="{href}">' for href in feeds)
    return reply(body=f"<html><head>{''.join(links)}</head><body>Koran Contoh</body></html>")


def serve(rig, pages):
    rig.site.on("", lambda request: pages.get(request.path, reply(404))(request))


def discover(rig, address=None, guard=None):
    settings = Settings(request_interval_s=0)
    address = rig.site.address if address is None else address
    return asyncio.run(discovery.discover(address, settings, guard=guard or rig.guard))


@pytest.mark.parametrize(
    ("pasted", "pages", "found"),
    [
        ("/umpan.xml", {"/umpan.xml": feed()}, "/umpan.xml"),
        ("/peta.xml", {"/peta.xml": sitemap(news=True)}, "/peta.xml"),
        ("", {"/": home("/get/all"), "/get/all": feed(), "/rss": feed()}, "/get/all"),
        ("", {"/": reply(body='<a href="/rss/baru">RSS</a>'), "/rss/baru": feed()}, "/rss/baru"),
        ("/", {"/": home(), "/rss": home(), "/rss/terkini.xml": feed()}, "/rss/terkini.xml"),
        ("/bisnis#atas", {"/bisnis": home(), "/bisnis/rss": feed(), "/rss": feed()}, "/bisnis/rss"),
        ("", {"/": home("/a", "/b", "/c"), "/a": feed(""), "/b": feed("/x#comment-1"), "/c": feed()}, "/c"),
        ("", {"/": home(), "/robots.txt": reply(body="Sitemap: /p/news.xml"), "/p/news.xml": sitemap(news=True)}, "/p/news.xml"),
    ],
)  # fmt: skip
def test_a_feed_that_lists_articles_is_found(rig, pasted, pages, found):
    serve(rig, pages)
    source = discover(rig, rig.site.address + pasted)
    assert source.listings == (rig.site.address + found,)
    assert isinstance(source, PublicSource)


def test_a_bare_name_that_has_moved_is_named_like_a_preset_and_may_reach_its_articles(
    rig, monkeypatch
):
    async def look_up(host):
        return ["93.184.216.34"]

    # The mock is the proxy, and so stands for every host. It serves no https.
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, rig.site.address)
    pages = {
        "http://lama.test/": reply(301, location="http://www.koran.test/"),
        "http://www.koran.test/": home("/feed/"),
        "http://www.koran.test/feed/": feed("http://grup.test/berita/1"),
    }
    serve(rig, pages)
    source = discover(rig, " lama.test ", Guard(look_up=look_up))
    assert source.name == "koran.test"
    hosts = ("bisnis.koran.test", "grup.test", "lain.test")
    assert [source.allows(f"https://{host}/a") for host in hosts] == [True, True, False]
    assert PublicSource.following("https://www.lampost.co/rss").name == presets("18")[2].name
    assert PublicSource.following("https://koran.test/rss/ekonomi.xml").name == "koran.test-ekonomi"


def test_what_is_found_is_scraped(rig):
    rig.clock.jump(seconds=(Clock().now() - rig.clock.now()).total_seconds())
    rig.start = rig.clock.now()
    rig.publish(2, ending_h=-1)
    rig.sources = [discover(rig, f"{rig.site.address}/finance/rss")]
    rig.options = {"guard": rig.guard}
    rig.run_once()
    assert rig.whole() == [1, 2]


@pytest.mark.parametrize(
    ("pages", "words"),
    [
        ({"/": home(), "/sitemap_news.xml": sitemap(news=False)}, "no feed or news sitemap"),
        ({"/": home(), "/feed/": feed(days_old=400)}, "newest article in its feed is from"),
        ({"/": reply(403), "/feed/": feed()}, "refuses this program"),
        ({"/": feed(), "/robots.txt": reply(body="User-agent: *\nDisallow: /")}, "robots.txt"),
        ({"/": reply(body=b"\x1f\x8b\xff\x00" * 99)}, "no feed or news sitemap"),
    ],
)
def test_a_site_that_cannot_be_followed_is_explained(rig, pages, words):
    serve(rig, pages)
    with pytest.raises(InputError, match=words):
        discover(rig)


@pytest.mark.parametrize(
    "address",
    ["", "koran contoh", "javascript:alert(1)", "file:///a", "a@koran.test", "http://[", "a\0b", "a" * 3000],
)  # fmt: skip
def test_what_is_no_address_is_never_looked_up(rig, address):
    with pytest.raises(InputError, match="is not a site's address"):
        discover(rig, address, Guard(look_up=pytest.fail))


@pytest.mark.parametrize("redirects", [True, False])
def test_a_site_cannot_lead_the_search_to_a_local_one(rig, redirects):
    inside = rig.another_site()
    target = f"{inside.address}/finance/rss"
    serve(rig, {"/": reply(302, location=target) if redirects else home(target)})
    with pytest.raises(InputError, match="not a public" if redirects else "no feed"):
        discover(rig)
    assert inside.requests == []


def test_a_slow_site_is_given_up_on(rig, monkeypatch):
    monkeypatch.setattr(discovery, "_TIME_LIMIT_S", 0.3)
    serve(rig, {"/": hang(1)})
    with pytest.raises(InputError, match=r"within 0\.3 seconds"):
        discover(rig)
