from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from denyut.periods import period_of, quarter_of
from denyut.quarters import Quarter
from tests.support.articles import cleaned


def stated(day, title, text=""):
    period = period_of(cleaned(date=day, title=title, text=text))
    return period and str(period)


@pytest.mark.parametrize(
    "text",
    ["2026Q2", "2026-q2", " Q2 2026 ", "Triwulan II 2026", "TW2-2026", "kuartal  ii/2026"],
)
def test_a_quarter_is_read_as_people_write_it(text):
    assert Quarter.parse(text) == Quarter(2026, 2)


@pytest.mark.parametrize(
    "text", ["", "2026", "2026Q5", "2026Q0", "1899Q4", "3000Q1", "Q22026", "Triwulan V 2026"]
)
def test_what_is_not_a_quarter_is_refused_with_an_example(text):
    with pytest.raises(ValueError, match="such as 2026Q2"):
        Quarter.parse(text)


@given(st.dates(date(1900, 1, 1), date(2999, 12, 31)))
def test_quarters_tile_the_calendar_and_read_back(day):
    quarter = Quarter.of(day)
    assert quarter.first_day <= day <= quarter.last_day
    assert Quarter.of(quarter.first_day - timedelta(days=1)) < quarter
    assert Quarter.of(quarter.last_day + timedelta(days=1)) > quarter
    assert Quarter.parse(str(quarter)) == Quarter.parse(quarter.in_indonesian()) == quarter


def test_a_quarter_has_two_names():
    assert str(Quarter(2026, 4)) == "2026Q4"
    assert Quarter(2026, 4).in_indonesian() == "Triwulan IV 2026"


@pytest.mark.parametrize(
    ("day", "title", "expected"),
    [
        ("2026-03-10", "Laba 2025 Pabrik Kerupuk Naik", "2025"),
        ("2026-03-10", "2025, Pabrik Kerupuk Merugi", "2025"),
        ("2026-01-20", "Feri Angkut 2 Juta Orang Sepanjang Tahun Lalu", "2025"),
        ("2026-03-10", "Laba FY25 Pabrik Kerupuk Naik", "2025"),
        ("2026-07-20", "Omzet Kerupuk Naik di Kuartal II-2026", "2026Q2"),
        ("2026-07-20", "Omzet Kerupuk Triwulan II – 2026 Naik", "2026Q2"),
        ("2026-07-20", "Omzet Kerupuk Kuartal Kedua Naik", "2026Q2"),
        ("2026-07-20", "OMZET KERUPUK Q2 NAIK", "2026Q2"),
        ("2026-07-20", "Omzet Kerupuk 2Q26 Naik", "2026Q2"),
        ("2026-01-20", "Omzet Kerupuk Naik Triwulan Lalu", "2025Q4"),
        ("2026-02-05", "Omzet Kerupuk Kuartal IV Naik", "2025Q4"),
        ("2026-02-05", "Omzet Kerupuk Kuartal III Tahun Lalu Naik", "2025Q3"),
        ("2026-08-01", "Semester I, Omzet Kerupuk Naik", "2026H1"),
        ("2026-08-01", "Omzet Kerupuk Naik di Paruh Pertama Tahun Ini", "2026H1"),
        ("2026-08-01", "Omzet Kerupuk Januari-Juni Naik", "2026H1"),
        ("2026-10-20", "Omzet Kerupuk Januari-September Naik", "2026-01/2026-09"),
        ("2026-10-20", "Omzet Kerupuk Naik dari Januari hingga September", "2026-01/2026-09"),
        ("2026-10-20", "Omzet Kerupuk Naik hingga Kuartal III", "2026-01/2026-09"),
        ("2026-10-20", "Omzet Kerupuk Triwulan I-III 2026 Naik", "2026-01/2026-09"),
        ("2026-10-20", "Omzet Kerupuk Naik dalam Sembilan Bulan", "2026-01/2026-09"),
        ("2025-10-20", "Omzet Kerupuk 9M25 Naik", "2025-01/2025-09"),
        ("2026-04-20", "Omzet Kerupuk Naik di Tiga Bulan Pertama 2026", "2026Q1"),
        ("2026-07-02", "Omzet Kerupuk Naik hingga Mei", "2026-01/2026-05"),
        ("2026-07-02", "Sepanjang Tahun Ini hingga Mei, Omzet Kerupuk Naik", "2026-01/2026-05"),
        ("2026-07-20", "Kredit Koperasi Naik per Akhir Juni", "2026-06"),
        ("2026-07-20", "Kredit Koperasi Naik per 30 Juni 2026", "2026-06"),
        ("2026-01-08", "Omzet Kerupuk Naik Bulan Lalu", "2025-12"),
        ("2026-04-08", "Panen Desember 2025-Februari 2026 Susut", "2025-12/2026-02"),
        ("2026-03-10", "Laba Naik dari Rp 2 M pada 2024 Menjadi Rp 3 M pada 2025", "2025"),
        ("2026-04-20", "Dibanding Desember 2025, Omzet Maret Naik", "2026-03"),
    ],
)
def test_a_reported_period_is_read(day, title, expected):
    assert stated(day, title) == expected


@pytest.mark.parametrize(
    ("day", "title", "expected"),
    [
        ("2026-02-10", "Omzet Kerupuk Kuartal III Diprediksi Naik", "2026Q3"),
        ("2026-01-20", "Ekonomi Kuartal IV Diprediksi Melambat", "2025Q4"),
        ("2026-12-10", "Kuartal I, Pabrik Kerupuk Bidik Omzet Naik", "2027Q1"),
        ("2026-02-10", "Dermaga Baru Rampung Oktober", "2026-10"),
        ("2026-01-20", "Pabrik Kerupuk Tutup Desember Mendatang", "2026-12"),
        ("2026-11-10", "Omzet Kerupuk Bakal Naik Tahun Depan", "2027"),
        ("2026-05-10", "Omzet Naik per Maret, Pabrik Kerupuk Bidik Pasar Baru", "2026-03"),
    ],
)
def test_a_forecast_looks_ahead_for_its_year(day, title, expected):
    assert stated(day, title) == expected


@pytest.mark.parametrize(
    "title",
    [
        "Omzet Kerupuk Naik Dibanding 2025",
        "Omzet Kerupuk Naik dari Tahun Lalu",
        "Omzet Kerupuk Naik Dibandingkan Periode yang Sama Tahun Lalu",
        "Omzet Kerupuk Naik Dibanding Oktober-Desember 2025",
        "Penjualan Kerupuk Tertinggi sejak 2025",
        "Pasar Tak Seramai Tahun Lalu",
        "Pasar Ditutup Rabu (3/12/2025)",
        "Pasar Ditutup pada 3 Desember 2025",
        "Produksi Kerupuk Tertekan PP Nomor 8 Tahun 2025",
        "Produksi Kerupuk Tertekan Permendag 8/2025",
        "Penjualan Skuter Model 2025 Naik",
        "Penjualan Skuter Tembus 2025 Unit",
        "Laba Warung Rp 2025 Sebungkus",
        "Produksi Kerupuk 2025-2029 Digenjot",
        "Pabrik yang Tutup Dua Tahun Lalu Buka Lagi",
        "Pabrik yang Tutup Beberapa Bulan Lalu Buka Lagi",
        "Pabrik yang Diresmikan pada Desember 2025 Tambah Mesin",
        "Pabrik Tutup 9 Bulan, Buruh Pulang",
        "Belajar dari Krisis, Laba 2019 Jadi Patokan",
        "Pekerja Paruh Waktu Bertambah pada H+2",
        "Omzet Kerupuk Semester III Naik",
    ],
)
def test_what_only_looks_like_the_period_is_left(title):
    assert stated("2026-02-10", title) is None


RESULT = "Pabrik kerupuk itu mencatat kenaikan laba pada semester I-2026."
FILLER = "Kerupuk makin digemari warga kota."


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Laba Pabrik Kerupuk Naik", RESULT, "2026H1"),
        ("", f"{FILLER} {RESULT}", "2026H1"),
        ("Laba Pabrik Kerupuk Naik", f"{FILLER}\n{FILLER} {RESULT}", None),
        ("Omzet Kerupuk Juli Naik", RESULT, "2026-07"),
        ("Pabrik Kerupuk Bidik Pasar Baru", RESULT, None),
        ("Pabrik Kerupuk Tambah Mesin", "Mesin itu dipesan pada Mei 2026 dari Tegal.", None),
        ("Pabrik Kerupuk Tambah Mesin", f"{FILLER} Laba pada 2025 naik.", None),
    ],
)
def test_the_lead_counts_only_where_it_tells_the_main_story(title, text, expected):
    assert stated("2026-08-03", title, text) == expected


def test_an_article_with_no_date_has_no_period():
    assert stated("", "Laba 2025 Pabrik Kerupuk Naik") is None


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Omzet Kerupuk Kuartal II Naik", "2026Q2"),
        ("Laba 2025 Pabrik Kerupuk Naik", "2025Q4"),
        ("Omzet Kerupuk Naik Tahun Ini", "2026Q3"),
        ("Omzet Kerupuk Bakal Naik pada 2027", "2026Q3"),
        ("Omzet Kerupuk Naik", "2026Q3"),
    ],
)
def test_the_workbook_is_the_periods_but_never_later_than_publication(title, expected):
    article = cleaned(date="2026-07-20", title=title)
    assert str(quarter_of(article.day, period_of(article))) == expected


WORDS = "kuartal semester q h fy 9m25 i iv 2 11 sembilan bulan tahun pertama lalu depan mendatang hingga per - , januari des desember 2000 2026 2099 laba bakal"


@given(st.dates(date(1996, 1, 1), date(2029, 1, 1)), st.lists(st.sampled_from(WORDS.split())))
def test_any_jumble_gives_whole_months_in_order_or_nothing(day, words):
    if period := period_of(cleaned(date=str(day), title=" ".join(words))):
        assert period.first_day < period.last_day
        assert period.first_day.day == (period.last_day + timedelta(days=1)).day == 1
