import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.articles import cleaned

BEFORE = "Penjualan semen naik 12 persen."
AFTER = "Produsen menambah jam kerja 40%."


@pytest.mark.parametrize("joint", ["\n", "\r\n\r\n", " "], ids=["lines", "paragraphs", "joined"])
@pytest.mark.parametrize(
    "boilerplate",
    [
        "ADVERTISEMENT SCROLL TO CONTINUE WITH CONTENT",
        "SCROLL TO RESUME CONTENT",
        "Baca juga: Harga Pasir di Kota Ini Naik Lagi",
        "Baca Juga : Pabrik Baru Dibuka, Ini Lokasinya!",
        "Simak Video 'Pabrik Baru Dibuka':",
        'Tonton juga video "Pabrik Baru Dibuka" di sini:',
        "Lihat juga Video: Pabrik Baru Dibuka",
        "[Gambas:Video 20detik]",
        "Simak selengkapnya di halaman selanjutnya.",
        "(Foto: dok. perusahaan)",
    ],
)
def test_boilerplate_goes_and_the_reporting_around_it_stays(boilerplate, joint):
    text = cleaned(text=joint.join((BEFORE, boilerplate, AFTER))).text
    assert text.split() == f"{BEFORE} {AFTER}".split()


@pytest.mark.parametrize(
    "ending",
    [
        " (abc/def)",
        "\n(abc/def)\nsemen pabrik penjualan",
        "\n-----\nArtikel ini telah naik di detikJatim dan bisa dibaca selengkapnya di sini.",
        "\nSaksikan Live DetikPagi :",
        " Cek Berita dan Artikel yang lain di Google News",
    ],
)
def test_closing_credits_go(ending):
    assert cleaned(text=BEFORE + ending).text == BEFORE


@pytest.mark.parametrize(
    "text",
    [
        '"Kami lihat juga permintaan naik," katanya.',
        '"Lihat video itu, antreannya panjang," kata pedagang.',
        "Peresmian disaksikan warga. Tontonan itu gratis.",
        "Hasil panen 6 (ton/ha) tahun ini",
        "Tol Pekanbaru - Dumai dilalui lebih banyak kendaraan.",
        "Januari - Maret 2025 menjadi masa panen.",
        "Jakarta-Bandung kini ditempuh satu jam.",
        "Inflasi <3% dan pertumbuhan >5%, kata AT&T.",
    ],
)
def test_reporting_that_resembles_boilerplate_stays(text):
    assert cleaned(text=text).text == text


@pytest.mark.parametrize(
    ("opening", "place"),
    [
        ("Bandar Lampung - ", "Bandar Lampung"),
        ("JAKARTA, KOMPAS.com — ", "Jakarta"),
        ("Bisnis.com, MEDAN – ", "Medan"),
        ("Kupang (ANTARA) - ", "Kupang"),
        ("Reporter: Redaksi | Editor: Redaksi KONTAN.CO.ID - JAKARTA. ", "Jakarta"),
        ("KOMPAS.com - ", None),
    ],
)
def test_the_dateline_is_taken_off_and_kept(opening, place):
    article = cleaned(text=opening + BEFORE)
    assert (article.dateline, article.text) == (place, BEFORE)


def test_leftover_markup_and_control_characters_go():
    article = cleaned(
        title="\x1b[1mLaba &amp; Rugi\x00\x1b[0m - Kompas.com",
        text="<p>Satu<br>dua</p><script>x</script>",
    )
    assert (article.title, article.text) == ("Laba & Rugi", "Satu\ndua")


@pytest.mark.parametrize(
    ("date", "reason"),
    [("", "no date"), ("1970-01-01", "impossible date"), ("2062-01-01", "impossible date")],
)
def test_a_row_with_no_possible_date_is_set_aside(date, reason):
    article = cleaned(title="A", date=date)
    assert article.published_at is None
    assert article.set_aside.startswith(reason)


PIECES = [
    "Baca juga:",
    "Simak Video",
    '"',
    "'",
    "\n",
    " ",
    "Naik",
    "turun",
    ".",
    "<p>",
    "</td>",
    "(ab/cd)",
    " - ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_comes_out_as_tidy_lines(text):
    lines = cleaned(text=text).text.splitlines()
    assert all(line and line == line.strip() for line in lines)
