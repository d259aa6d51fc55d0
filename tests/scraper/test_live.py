import gzip
from datetime import timedelta

import pytest

from denyut.errors import StorageError
from denyut_app.demo.setup import demo_sources
from denyut_cleaner.stage import clean
from tests.support.sites import endless, hang, reply

BLOCK_PAGE = (
    f"<html><title>Just a moment</title><body><p>{'Checking your browser. ' * 20}</p></body></html>"
)


def numbers(articles):
    return sorted(article.number for article in articles)


@pytest.mark.parametrize("how", ["restarted", "asleep"])
def test_every_good_article_arrives_once_from_a_hostile_site_across_a_63_hour_stop(rig, how):
    elsewhere = rig.another_site()
    before = rig.publish(12, every_h=1)
    during = rig.publish(62, every_h=1, ending_h=62.5)
    site = rig.site
    site.on("/rss", reply(500), times=2)
    site.on("/d-3/", reply(429, Retry_After="120"), times=2)
    site.on("/d-4/", reply(500), times=5)
    site.on("/d-5/", hang(1), times=2)
    site.on("/d-6/", reply(302, Location=f"{elsewhere.address}/finance/bisnis/d-6/x"))
    site.on("/d-7/", endless(65_536))
    site.on("/d-20/", reply(503), times=3)
    site.on("/d-40/", endless(1, pause_s=0.05), times=1)
    site.on("/d-41/", reply(429), times=2)
    # The cache answers for page 2 with page 1, for longer than one walk keeps trying.
    for day in (14, 15):
        first_page = f"/finance/indeks?date=05%2F{day}%2F2026&page=1"
        stale = lambda request, page=first_page: reply(body=site.page(page))(request)  # noqa: E731
        site.on(f"page=2&date=05/{day}/2026", stale, times=3)
        site.on(f"date=05%2F{day}%2F2026&page=2", stale, times=3)
    good_before = [number for number in numbers(before) if number not in (6, 7)]
    good = good_before + numbers(during)

    def stop():
        rig.clock.jump(hours=63)
        return True

    def caught_up():
        return len(rig.whole()) >= len(good) and set(rig.coverage().values()) <= {
            "complete",
            "open",
        }

    def first_part_done():
        return set(rig.whole()) >= set(good_before)

    if how == "asleep":
        rig.run_until(first_part_done, stop, caught_up)
    else:
        rig.run_until(first_part_done)
        stop()
        rig.run_until(caught_up)
    rig.run_once()

    assert rig.whole() == good
    assert elsewhere.requests == []
    assert "not one of its `hosts`" in rig.set_aside()[6]
    assert "limit" in rig.set_aside()[7]
    assert [rig.coverage()[day] for day in (13, 14, 15)] == ["complete"] * 3


def test_a_first_start_fetches_the_business_past_after_the_live_news(rig):
    rig.declare(business="/bisnis/")
    rig.settings["history_days"] = 3
    rig.publish(2, ending_h=-24 * 5)
    business = rig.publish(4, every_h=12, ending_h=-24)
    rig.publish(3, ending_h=-24, section="kriminal")
    live = rig.publish(10, every_h=0.1)

    rig.run_once()

    assert rig.whole() == numbers(business + live)
    assert [one.title for one in rig.delivered[:10]] == [one.title for one in reversed(live)]


def test_news_that_breaks_during_a_long_catch_up_does_not_wait_for_it(rig):
    rig.settings |= {"history_days": 10, "poll_interval_s": 30}
    past = rig.publish(150, every_h=1.5, ending_h=-13)
    [breaking] = rig.publish(1, ending_h=0.01)

    rig.run_until(lambda: breaking.number in rig.whole())

    assert len(rig.whole()) < len(past) / 2


def test_an_article_that_could_not_be_stored_is_fetched_again(rig):
    articles = rig.publish(3)
    keep = rig.deliver

    async def full_disk(article):
        raise StorageError("disk full")

    rig.deliver = full_disk
    with pytest.raises(StorageError):
        rig.run_once()
    rig.deliver = keep
    rig.site.on("/rss", reply(304))
    rig.run_once()

    assert rig.whole() == numbers(articles)


def test_an_edited_slug_and_a_second_channel_add_no_fetch(rig):
    [article] = rig.publish(1)
    rig.sources.append(rig.sources[0].model_copy(update={"name": "again"}))
    rig.run_once()
    rig.site.articles[0] = type(article)(**{**vars(article), "title": "Judul Baru"})
    rig.run_once()

    assert len(rig.site.asked("/d-1/")) == 1


def test_a_dead_source_is_reported_and_the_others_go_on(rig, caplog):
    rig.sources += demo_sources(rig.site.address, ["news"])
    rig.site.on("/finance/", reply(500))
    articles = rig.publish(3, channel="news")

    rig.run_once()

    assert rig.whole() == numbers(articles)
    assert "HTTP 500" in rig.problems()["listings"]
    assert rig.problems("sample-news") == {}
    assert "Source sample-finance is failing" in caplog.text


def test_a_block_page_is_reported_keeps_the_headline_and_is_mended_later(rig):
    articles = rig.publish(4)
    rig.site.on("/d-", reply(body=BLOCK_PAGE))
    rig.run_once()

    assert "block page" in rig.problems()["bodies"]
    assert {(one.title, one.text) for one in clean(rig.delivered)} == {
        (one.title, "") for one in articles
    }

    rig.site.mend()
    rig.clock.jump(hours=1)
    rig.run_once()

    assert rig.whole() == numbers(articles)
    assert rig.problems() == {}


def test_a_site_that_refuses_every_article_is_not_asked_for_the_rest(rig):
    rig.publish(60, every_h=0.1)
    rig.site.on("/d-", reply(403))

    rig.run_once()

    assert "refuses" in rig.problems()["fetching"]
    assert len(set(rig.site.asked("/d-"))) < 20
    assert rig.delivered == []


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (BLOCK_PAGE, "something else than a feed"),
        ('<rss version="2.0"><channel/></rss>', "no article"),
    ],
    ids=["block page", "empty feed"],
)
def test_a_feed_that_answers_with_no_articles_is_reported_and_the_index_stands_in(rig, body, words):
    rig.declare(sitemaps=())
    articles = rig.publish(7)
    rig.site.on("/rss", reply(body=body))

    rig.run_once()

    assert words in rig.problems()["listings"]
    assert rig.whole() == numbers(articles)


def test_a_feed_that_stands_still_is_reported(rig):
    rig.publish(2, ending_h=-80)
    rig.run_once()
    assert "nothing new since 2026-05-10" in rig.problems()["quiet"]


def test_a_gap_in_a_source_with_no_index_is_recorded(rig):
    rig.declare(index=None)
    rig.publish(100, ending_h=60)
    rig.run_once()
    rig.clock.jump(hours=60)
    rig.run_once()
    assert rig.coverage() == {13: "partial", 14: "partial", 15: "partial"}


def test_photo_video_and_advertorial_pages_are_set_aside_unfetched(rig):
    for section in ("foto-bisnis", "detiktv", "advertorial-news-block"):
        rig.publish(1, section=section)
    rig.run_once()
    assert rig.set_aside() == {1: "photo page", 2: "video page", 3: "advertorial"}
    assert rig.site.asked("/d-") == []


def test_an_article_on_several_pages_arrives_whole(rig):
    [article] = rig.publish(1)
    pager = "".join(f'<a href="{article.path}/{number}">{number}</a>' for number in (1, 2, 3))
    pager = f'<div class="detail__long-nav">{pager}</div><link rel="next" href="/lain/d-9/x/2">'
    for number, end in ((3, "/3"), (2, "/2"), (1, "?single=1")):
        page = f'<div class="detail__body-text"><p>Isi bagian nomor {number}.</p>{pager}</div>'
        rig.site.on(article.path + end, reply(body=page))

    rig.run_once()

    [whole] = clean(rig.delivered)
    assert whole.text == "Isi bagian nomor 1.\nIsi bagian nomor 2.\nIsi bagian nomor 3."
    assert rig.site.asked("/d-9/") == []


def test_a_link_to_another_host_is_fetched_once_the_host_is_listed(rig):
    other = rig.another_site()
    other.articles = rig.publish(1)
    feed = rig.site.page("/finance/rss").replace(rig.site.address, other.address)
    rig.declare(index=None, sitemaps=())
    rig.site.on("/rss", reply(body=feed))

    rig.run_once()
    rig.run_once()
    assert (other.requests, len(rig.delivered)) == ([], 1)

    rig.declare(hosts=[other.address.removeprefix("http://")])
    rig.run_once()
    assert rig.whole() == [1]


def test_a_sitemap_index_leads_to_its_compressed_news_sitemap(rig):
    articles = rig.publish(2)
    address = rig.site.address
    children = "".join(
        f"<sitemap><loc>{address}/{name}</loc></sitemap>" for name in ("web.xml", "news.xml.gz")
    )
    rig.site.on("/all.xml", reply(body=f"<sitemapindex>{children}</sitemapindex>"))
    news = gzip.compress(rig.site.page("/finance/sitemap_news.xml").encode())
    rig.site.on("/news.xml.gz", reply(body=news))
    rig.declare(feeds=(), index=None, sitemaps=[f"{address}/all.xml"])

    rig.run_once()

    assert rig.whole() == numbers(articles)
    assert rig.site.asked("web.xml") == []


def test_a_block_page_is_noticed_where_the_listing_has_no_titles(rig):
    links = "".join(f"<url><loc>{rig.site.address}{one.path}</loc></url>" for one in rig.publish(3))
    rig.declare(feeds=(), index=None)
    rig.site.on("/sitemap_news", reply(body=f"<urlset>{links}</urlset>"))
    rig.site.on("/d-", reply(body=BLOCK_PAGE.replace("Just a moment", "Checking your browser")))
    rig.run_once()
    assert "bodies" in rig.problems()


def test_pages_with_a_false_charset_or_endless_nesting_stop_nothing(rig):
    articles = rig.publish(4)
    for article, charset in zip(articles, ("utf-16", "hex"), strict=False):
        page = rig.site.page(article.path)
        rig.site.on(article.path, reply(body=page, Content_Type=f"text/html; charset={charset}"))
    rig.site.on("/d-3/", reply(body="<div>" * 150_000))
    rig.run_once()
    assert rig.whole() == [2, 4]
    assert "tags" in rig.set_aside()[3]


class TestPoliteness:
    def test_a_long_crawl_delay_is_waited_out_across_a_redirect(self, rig):
        [article] = rig.publish(1)
        rig.site.on("/robots.txt", reply(body="User-agent: *\nCrawl-delay: 40"))
        rig.site.on("single=1", reply(301, Location=article.path))
        rig.run_once()
        assert rig.whole() == [1]

    def test_robots_txt_is_obeyed(self, rig):
        rig.publish(2)
        rules = (
            "User-agent: Googlebot\nDisallow: /\n\nUser-agent: *\nDisallow: /finance/bisnis/d-1/"
        )
        rig.site.on("/robots.txt", reply(body=rules))
        rig.run_once()
        assert (rig.whole(), rig.site.asked("/d-1/")) == ([2], [])
        assert "robots.txt" in rig.set_aside()[1]

    def test_nothing_is_fetched_while_robots_txt_is_unreachable(self, rig):
        rig.publish(2)
        rig.site.on("/robots.txt", reply(500))
        rig.run_once()
        assert {path for _, path, _ in rig.site.requests} == {"/robots.txt"}

    @pytest.mark.parametrize(("rules", "gap_s"), [("", 10), ("User-agent: *\nCrawl-delay: 25", 25)])
    def test_sources_on_one_host_share_its_pace(self, rig, rules, gap_s):
        rig.settings["request_interval_s"] = 10
        rig.sources += demo_sources(rig.site.address, ["news"])
        rig.site.on("/robots.txt", reply(body=rules))
        rig.publish(8)
        rig.publish(8, channel="news")
        rig.run_once()
        times = [moment for moment, _, _ in rig.site.requests[1:]]
        assert len(times) >= 20
        assert times[-1] - times[0] >= timedelta(seconds=gap_s * (len(times) - 2))

    def test_retry_after_is_honoured_even_by_a_restart(self, rig):
        rig.publish(3)
        rig.site.on("/rss", reply(429, Retry_After="7200"), times=1)
        rig.run_once()
        rig.run_once()
        assert [path for _, path, _ in rig.site.requests] == ["/robots.txt", "/finance/rss"]
        rig.clock.jump(hours=2)
        rig.run_once()
        assert rig.whole() == [1, 2, 3]

    def test_polls_are_conditional_and_say_who_asks(self, rig):
        rig.publish(1)
        rig.settings["contact"] = "statistik@kantor.test"
        rig.site.on("/rss", reply(body=rig.site.page("/finance/rss"), ETag='"v1"'), times=1)
        rig.site.on("/rss", reply(304))
        rig.run_once()
        rig.run_once()
        headers = [sent for _, path, sent in rig.site.requests if path.endswith("/rss")][1]
        assert headers["If-None-Match"] == '"v1"'
        assert headers["User-Agent"].startswith("Denyut/")
        assert "statistik@kantor.test" in headers["User-Agent"]
        assert rig.problems() == {}

    def test_the_proxy_in_the_environment_is_used(self, rig, monkeypatch):
        proxy = rig.another_site()
        proxy.articles = rig.publish(1)
        proxy.on("/rss", reply(body=rig.site.page("/finance/rss")))
        rig.declare(sitemaps=(), index=None)
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        rig.run_once()
        assert (rig.whole(), rig.site.requests) == ([1], [])
