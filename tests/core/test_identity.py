import pytest

from denyut.outlets import outlet_of, why_not_reporting
from tests.support.articles import cleaned

BODY = "Penjualan semen nasional naik 12 persen, kata asosiasi produsen."


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "https://finance.detik.com/a/d-8123456/judul",
            "http://www.detik.com/jatim/d-8123456/baru?single=1",
        ),
        (
            "https://news.detik.com/berita/2943745/x",
            "http://inet.detik.com/read/2015/11/05/100026/2943745/323/y",
        ),
        (
            "https://money.kompas.com/read/2025/10/19/140939126/a",
            "https://www.kompas.com/tren/read/2025/10/19/140939126/b",
        ),
        ("https://www.koran.test/berita/a/?utm_source=x&page=all#atas", "koran.test/berita/a"),
    ],
)
def test_two_addresses_of_one_article_share_an_id(one, other):
    assert cleaned(url=one, title="A").id == cleaned(url=other, title="B").id


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://koran.test/baca.php?id=1", "https://koran.test/baca.php?id=2"),
        ("https://koran.test/d-1/a", "https://lain.test/d-1/a"),
        (
            "https://money.kompas.com/read/2025/10/19/140939126/a",
            "https://money.kompas.com/read/2025/10/20/140939126/a",
        ),
        ("https://koran.test/", "https://koran.test/"),
        ("#", "#"),
    ],
)
def test_different_articles_keep_different_ids(one, other):
    assert cleaned(url=one, title="A").id != cleaned(url=other, title="B").id


def test_with_no_address_the_outlet_day_and_title_name_an_article():
    article = cleaned(outlet="finance.detik.com", title="Laba Naik 5%!")
    assert article.id == cleaned(outlet="detikFinance", title=" laba  NAIK 5 % ", text=BODY).id
    assert article.id != cleaned(outlet="detik", title="Laba Naik 5%!", date="2026-05-11").id


def test_a_copy_under_another_dateline_and_boilerplate_is_the_same_story():
    copy = (
        f"SURABAYA, KOMPAS.com - {BODY.replace(', ', ',')}\nArtikel ini telah tayang di detikJatim."
    )
    assert (
        cleaned(title="A", text=f"Jakarta - {BODY}").story
        == cleaned(title="B", text=copy, date="2026-05-12").story
    )


@pytest.mark.parametrize(
    "text", ["Kosong", "Silakan berlangganan untuk membaca seluruh isi artikel ini"]
)
def test_a_placeholder_body_does_not_make_two_headlines_one_story(text):
    assert cleaned(title="A", text=text).story != cleaned(title="B", text=text).story


def test_a_garbled_copy_is_the_same_article():
    title = "Omzet Kafé – Naik"
    assert cleaned(title=title).id == cleaned(title=title.encode().decode("cp1252")).id


@pytest.mark.parametrize(
    ("name", "outlet"),
    [
        ("Detik.com", "detik"),
        ("cnbcindonesia.com (Twitter)", "cnbcindonesia"),
        ("CNBC Indonesia", "cnbcindonesia"),
        ("investasi.kontan.co.id", "kontan"),
        ("investor.id", "investor"),
    ],
)
def test_outlet_names_are_normalised(name, outlet):
    assert outlet_of("", name) == outlet


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://20.detik.com/detikupdate/20241004-241004100/x", "video page"),
        ("https://oto.detik.com/oto-galeri/d-1/x", "photo page"),
        ("https://foto.bisnis.com/view/2026/1/x", "photo page"),
        ("https://news.detik.com/adv-nhl-detikcom/d-1/x", "advertorial"),
        ("https://finance.detik.com/industri/d-1/video-pabrik-tutup/2", None),
        ("https://koran.test/foto-bupati-viral", None),
    ],
)
def test_only_a_section_marks_a_page_as_not_reporting(url, reason):
    assert why_not_reporting(url) == reason
