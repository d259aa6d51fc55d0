import re

import pytest

from tests.support.articles import cleaned
from tests.support.command import REAL_DATA, needs_real_data

BOILERPLATE = re.compile(
    r"ADVERTISEMENT|SCROLL TO|Gambas|Baca [Jj]uga|(Simak|Lihat|Tonton)( juga)? [Vv]ideo|Tonton juga"
    r"|Saksikan Live|halaman (selanjutnya|berikutnya)|\([a-z]{2,4}/[a-z]{2,4}\)\s*$"
    r"|Artikel ini (telah|sudah) (tayang|naik)"
)
TITLE = "Penjualan Semen Arunika Naik"
PARAGRAPHS = [
    f"Penjualan semen Arunika naik {number} persen, kata direktur perseroan dalam paparan kinerja."
    for number in range(5)
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)


def page(head="", body=f'<div class="detail__body-text">{BODY}</div>', **fields):
    html = f"<html><head>{head}</head><body><h1>{TITLE}</h1>{body}</body></html>"
    return cleaned(pages=(html,), **{"date": "", **fields})


@pytest.mark.parametrize(
    "head",
    [
        '<meta name="dtk:publishdateunix" content="1778389200000"><meta name="pubdate" content="2026-05-10T12-00-00Z">',
        '<meta name="dtk:publishdateunix" content="-"><meta name="publishdate" content="2026/05/10 12:00:00">',
        '<script type="application/ld+json">{"@graph": [{"@type": "NewsArticle", "datePublished": "2026-05-10T05:00:00Z"}]}</script>',
        '<script type="application/ld+json">{broken</script><div class="detail__date">Minggu, 10 Mei 2026 13:00 WITA</div>',
    ],
)
def test_the_time_is_found_wherever_it_is(head):
    assert page(head).published_at.isoformat() == "2026-05-10T12:00:00+07:00"


def test_a_data_table_stays_and_a_table_of_links_goes():
    body = """<div class="itp_bodycontent"><b>Medan</b> - <p>Hasil   <a>panen
        </a>naik:</p><table class="linksisip"><tr><td>Baca
        juga: <a>Lain</a></td></tr></table><table><tr><th>Tahun</th><th>Ton</th></tr>
        <tr><td><p>2025</p></td><td>1.200</td></tr></table><style>p {}</style>
        <b>(abc/def)</b><div class="detail__body-tag"><a>Panen</a></div></div>"""
    article = page(body=body)
    assert (article.dateline, article.text) == (
        "Medan",
        "Hasil panen naik:\nTahun | Ton\n2025 | 1.200",
    )


def test_after_a_redesign_the_general_extractor_finds_the_body():
    article = page(
        body=f"<nav>Beranda</nav><main><article class='baru'>{BODY}</article></main>", title=TITLE
    )
    assert article.text.splitlines() == PARAGRAPHS


@pytest.mark.parametrize(
    "layout",
    [
        "{date}<article><h1>J</h1>{one}{two}</article>",
        "<article><h1>J</h1>{date}{one}</article><article><h1>J</h1>{two}</article>",
        "<article><h1>J</h1>{date}{one}<article>Kartu</article>{two}</article>",
    ],
)
def test_the_body_and_date_are_found_however_articles_are_nested(layout):
    one, two = (f'<div class="itp_bodycontent">{word}</div>' for word in ("Satu.", "Dua."))
    date = '<div class="detail__date">10 Mei 2026</div>'
    article = page(body=layout.format(date=date, one=one, two=two))
    assert (article.text, str(article.day)) == ("Satu.\nDua.", "2026-05-10")


def test_a_page_with_only_a_footer_has_no_body():
    footer = (
        "<div><p>"
        + "Hak cipta dilindungi, hubungi redaksi untuk memasang iklan. " * 5
        + "</p></div>"
    )
    assert page(body=footer, title=TITLE).text == ""


def test_a_sources_own_selector_comes_first():
    assert (
        page(body=f"<div id='isi'>Isi benar.</div>{BODY}", body_selector="#isi").text
        == "Isi benar."
    )


def test_a_page_that_calls_itself_a_gallery_is_set_aside():
    assert (
        page('<meta name="dtk:contenttype" content="multiplefotonews">').set_aside == "photo page"
    )


@needs_real_data
@pytest.mark.parametrize(
    ("name", "time", "dateline", "paragraphs"),
    [
        ("inet-2015-3062623", "2015-11-05T10:08:00", "Jakarta", 6),
        ("inet-2022-d6453192", "2022-12-10T07:16:35", "Jakarta", 7),
        ("news-2015-2943745", "2015-06-16T14:05:00", "Yogyakarta", 12),
        ("news-2022-d6453785", "2022-12-10T13:19:56", "Jakarta", 13),
        ("sepakbola-2022-d6454487", "2022-12-10T20:55:32", "Doha", 16),
        ("sport-aboutthegame-2021-d5746542", "2021-09-30T12:00:35", "Jakarta", 33),
        ("travel-2022-d6454465", "2022-12-10T22:10:07", "Badung", 8),
    ],
)
def test_saved_detik_pages(denyut, name, time, dateline, paragraphs):
    [article] = denyut.records("clean", REAL_DATA / f"pages/detik/article-{name}.html")
    slug = "-".join(re.findall(r"\w+", article["title"].lower()))
    assert article["url"].endswith(f"/{slug}")
    assert article["id"] == f"detik:{name[-7:]}"
    assert (article["published_at"], article["dateline"]) == (f"{time}+07:00", dateline)
    assert len(article["text"].splitlines()) == paragraphs
    assert article["author"]
    assert article["set_aside"] is None
    assert not BOILERPLATE.search(article["text"])


@needs_real_data
def test_the_saved_photo_page_is_set_aside(denyut):
    [article] = denyut.records("clean", REAL_DATA / "pages/detik/photo-finance-2016-3149106.html")
    assert (article["set_aside"], article["published_at"][:10]) == ("photo page", "2016-02-23")


@needs_real_data
def test_no_boilerplate_is_left_in_real_scraped_text(denyut):
    fragments = sorted((REAL_DATA / "pages/detik-body-fragments").iterdir())
    articles = denyut.records(
        "clean", REAL_DATA / "news/fulltext-detik-2025-keywords.parquet", *fragments
    )
    assert len(articles) == 905 + 13
    assert [found[0] for one in articles if (found := BOILERPLATE.search(one["text"]))] == []
    assert sum(len(one["text"]) for one in articles) > 905 * 2800
