import re
from datetime import date

import pytest

from denyut.errors import StorageError
from denyut_scraper.fetcher import Reply
from denyut_scraper.index_walk import parse_index
from denyut_scraper.scopes import keyword_scope
from tests.support.command import REAL_DATA, needs_real_data
from tests.support.sites import reply

MAY_10, MAY_12 = date(2026, 5, 10), date(2026, 5, 12)


def index_page(rig, day, number):
    return rig.site.page(f"/finance/indeks?date=05/{day}/2026&page={number}")


@pytest.fixture
def three_days(rig):
    """Twelve articles a day, on three index pages, from 10 to 12 May."""
    rig.publish(36, every_h=2, ending_h=-13)
    return list(range(1, 37))


def test_days_are_walked_newest_first_and_only_once(rig, three_days):
    rig.publish(3)
    rig.backfill(MAY_10, MAY_12)
    asked = len(rig.site.requests)
    rig.backfill(MAY_10, MAY_12)

    assert rig.whole() == three_days
    assert [one.published_at.day for one in rig.delivered] == [12] * 12 + [11] * 12 + [10] * 12
    assert len(rig.site.requests) == asked


def test_a_stopped_backfill_resumes(rig, three_days):
    keep = rig.deliver

    async def crash_after_17(article):
        if len(rig.delivered) == 17:
            raise StorageError("stopped")
        await keep(article)

    rig.deliver = crash_after_17
    with pytest.raises(StorageError):
        rig.backfill(MAY_10, MAY_12)
    rig.deliver = keep
    rig.backfill(MAY_10, MAY_12)

    assert rig.whole() == three_days


@pytest.mark.parametrize(
    ("day", "number"),
    [(12, 1), (12, 3), (10, 2), (12, 9)],
    ids=["earlier", "later", "day", "empty"],
)
def test_a_wrong_page_is_asked_for_again(rig, three_days, day, number):
    rig.site.on("page=2", reply(body=index_page(rig, day, number)), times=3)
    rig.backfill(MAY_12, MAY_12)
    assert rig.whole() == three_days[24:]


def test_a_page_that_stays_wrong_leaves_the_day_unfinished_and_the_rest_fetched(rig, three_days):
    rig.site.on("page=2", reply(body=index_page(rig, 12, 1)))
    progress = rig.backfill(MAY_12, MAY_12)
    assert (rig.coverage(), progress.days_waiting, len(rig.whole())) == ({12: "partial"}, 1, 7)

    rig.site.mend()
    rig.backfill(MAY_12, MAY_12)
    assert (rig.coverage(), rig.whole()) == ({12: "complete"}, three_days[24:])


@pytest.mark.parametrize("past_the_end", ["empty", "404", "last page"])
def test_an_index_with_no_pager_is_walked_to_its_end(rig, three_days, past_the_end):
    def bare(number):
        return reply(
            body=re.sub('<div class="pagination">.*</div>', "", index_page(rig, 12, number))
        )

    rig.site.on("page=2", bare(1), times=2)
    for number in (1, 2, 3):
        rig.site.on(f"page={number}", bare(number))
    rig.site.on("page=4", {"empty": bare(4), "404": reply(404), "last page": bare(3)}[past_the_end])

    rig.backfill(MAY_12, MAY_12)

    assert (rig.coverage(), rig.whole()) == ({12: "complete"}, three_days[24:])


def test_a_page_of_only_galleries_does_not_end_the_day(rig):
    articles = rig.publish(3, ending_h=-30)
    rig.publish(5, ending_h=-14, section="foto-bisnis")
    rig.backfill(MAY_12, MAY_12)
    assert rig.whole() == [one.number for one in articles]


def test_a_redesigned_index_is_never_recorded_as_complete(rig, three_days, caplog):
    rig.site.on("indeks", reply(body="<html><body><div class='kartu'>...</div></body></html>"))
    rig.backfill(MAY_10, MAY_12)
    assert set(rig.coverage().values()) == {"empty"}
    assert "is failing" in caplog.text

    rig.site.mend()
    rig.backfill(MAY_10, MAY_12)
    assert rig.whole() == three_days


def test_keywords_narrow_a_backfill_and_a_full_one_later_fetches_the_rest(rig, tmp_path):
    for title in ("Panen Padi Naik", "Ekspor BATU  BARA Turun", "Padiman Juara Lomba"):
        rig.publish(1, ending_h=-20, title=title)
    keywords = tmp_path / "keywords.toml"
    keywords.write_text('A = ["padi"]\nB = ["batu bara"]')

    rig.backfill(MAY_12, MAY_12, keyword_scope(keywords))
    assert rig.whole() == [1, 2]
    rig.backfill(MAY_12, MAY_12)
    assert rig.whole() == [1, 2, 3]


@needs_real_data
def test_the_saved_detik_index_gives_its_20_cards_and_its_next_page(rig):
    content = (REAL_DATA / "pages/detik/index-news-2024-10-04.html").read_bytes()
    page = parse_index(
        Reply("https://news.detik.com/indeks", 200, {}, content), rig.sources[0], rig.start
    )
    assert (len(page.links), page.number) == (20, 1)
    assert page.next_url == "https://news.detik.com/indeks/2"
    assert {link.published_at.date() for link in page.links} == {date(2024, 10, 4)}


def test_a_last_page_that_still_offers_next_ends_the_day(rig, three_days):
    onward = '<a href="?page=4&date=05/12/2026">Next</a></div></body>'
    rig.site.on("page=3", reply(body=index_page(rig, 12, 3).replace("</div></body>", onward)))
    rig.backfill(MAY_12, MAY_12)
    assert (rig.coverage(), rig.whole()) == ({12: "complete"}, three_days[24:])


@pytest.mark.parametrize("wrong", [3, 4], ids=["a later page", "the last page"])
def test_a_wrong_page_is_caught_where_the_pager_marks_no_page(rig, wrong):
    articles = rig.publish(18, ending_h=-14)

    def unmarked(number):
        return reply(body=index_page(rig, 12, number).replace("pagination__item--active", ""))

    rig.site.on("page=2", unmarked(wrong), times=1)
    for number in (1, 2, 3, 4):
        rig.site.on(f"page={number}", unmarked(number))
    rig.backfill(MAY_12, MAY_12)
    assert rig.whole() == [one.number for one in articles]
