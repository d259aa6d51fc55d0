from collections import Counter

import pytest

from denyut.errors import InputError
from denyut.region_tags import RegionTagger
from denyut.regions import REGIONS, Region, find_region
from tests.support.articles import cleaned

FILLER = "Para pelaku usaha berharap keadaan itu bertahan sampai akhir tahun ini. " * 12


def tags(aliases=(), **fields):
    return " ".join(RegionTagger(dict(aliases)).tag(cleaned(**fields)))


def test_every_region_is_listed_in_code_order():
    assert list(REGIONS) == sorted(REGIONS)
    levels = Counter(region.level for region in REGIONS.values())
    assert levels == {"province": 38, "regency": 416, "city": 98}
    assert all(region.province in REGIONS for region in REGIONS.values())
    # The Home Ministry's 1801 is Lampung Selatan.
    assert REGIONS["1801"] == Region("1801", "Kabupaten Lampung Barat")
    papua = Counter(code[:2] for code in REGIONS if code[0] == "9" and len(code) == 4)
    assert papua == {"91": 7, "92": 6, "94": 9, "95": 4, "96": 8, "97": 8}


def test_every_region_is_tagged_by_its_full_name():
    tagger = RegionTagger()
    for code, region in REGIONS.items():
        name = f"Provinsi {region.name}" if region.level == "province" else region.name
        found = tagger.tag(cleaned(text=f"Panen padi di {name} naik."))
        assert found == tuple(sorted({region.province, code})), name


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("1801", "1801"),
        (" 18 ", "18"),
        ("LAMPUNG", "18"),
        ("Provinsi Lampung", "18"),
        ("kab. lampung barat", "1801"),
        ("lambar", "1801"),
        ("Tulangbawang Barat", "1812"),
        ("Metro", "1872"),
        ("Kota Bogor", "3271"),
        ("Kab Bogor", "3201"),
        ("Jambi", "15"),
        ("Kota Jambi", "1571"),
        ("Kota Solo", "3372"),
        ("Kota Agung", "1802"),
        ("Papua Barat Daya", "92"),
    ],
)
def test_a_region_is_found_as_users_type_it(typed, code):
    assert find_region(typed) == REGIONS[code]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Bogor", r"Kabupaten Bogor \(3201\) or Kota Bogor \(3271\)"),
        ("Kab. Pringsewo", r"did you mean Kabupaten Pringsewu \(1810\)"),
        ("Kota Garut", r"did you mean Kabupaten Garut"),
        ("9999", "give a name or a BPS code"),
        ("", "give a name or a BPS code"),
    ],
)
def test_an_unclear_region_is_refused_with_the_candidates(typed, said):
    with pytest.raises(InputError, match=said):
        find_region(typed)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Ekspor Kopi Lampung Naik", "18"),
        ("Panen Jagung di Lampung Selatan Melimpah", "18 1803"),
        ("Pasar Tubaba dan Lambar Ramai", "18 1801 1812"),
        ("Hotel di Bandarlampung Penuh", "18 1871"),
        ("Pedagang Kalianda Mengeluh", "18 1803"),
        ("ekonomi kalsel tumbuh lima persen", "63"),
        ("Pabrik Baru Dibuka di Serang", "36 3604 3673"),
        ("Pemkot Metro Bangun Pasar", "18 1872"),
        ("Bupati Batu Bara Resmikan Dermaga", "12 1219"),
        ("Hotel di Yogyakarta Penuh", "34"),
        ("Pajak Hotel Kota Jogja Naik", "34 3471"),
        ("Investasi Kepulauan Riau Naik", "21"),
        ("Tambang di Timika, Papua, Berhenti", "96 9601"),
        ("Sewa Kantor di Kuningan Jaksel Turun", "31 3171"),
        ("Panen Ubi di Kuningan, Jawa Barat", "32 3208"),
        ("Okupansi Hotel Jakarta Turun", "31"),
        ("Vila di Bogor Laris", "32 3201 3271"),
        ("Vila di Kab. Bogor Laris", "32 3201"),
        ("Vila di Cibinong Bogor Laris", "32 3201"),
        ("Wali Kota Bogor: Hotel di Bogor Penuh", "32 3271"),
    ],
)
def test_headlines(title, expected):
    assert tags(title=title) == expected


@pytest.mark.parametrize(
    "words",
    [
        "Polda Metro Jaya Tangkap Penimbun Beras",
        "Harga Batu Bara Turun",
        "harga batu bara turun",
        "Hama Wereng Serang Sawah",
        "Nasib Malang Petani Garam",
        "Polisi Buru Pelaku Saat Puncak Mudik",
        "Truk Terjebak di Medan Berat",
        "Kata Bima Arya soal Anggaran",
        "Laba Bank Jatim dan Semen Padang Naik",
        "Laba Bank Pembangunan Daerah Jawa Timur Naik",
        "Saham Kalbe dan Bali United Menguat",
        "Ruko di Jl. Surabaya dan Jalan Raya Bogor Dijual",
        "Ombak Tinggi di Pantai Selatan dan Pesisir Selatan Jawa",
        "Harga Nasi Padang Naik",
        "Ekspor ke Papua Nugini Lewat Selat Malaka",
        "Sidang OKI Bahas Perdagangan",
        "Rapat di Jakarta, Menteri Janjikan Subsidi",
    ],
)
def test_names_that_are_not_places(words):
    assert tags(title=words) == ""
    assert tags(text=f"{words}.") == ""


def test_jakarta_is_not_tagged_for_a_dateline_or_a_venue():
    said = 'Jakarta - Ekspor naik. "Kami optimistis," kata Menteri di Jakarta Pusat, Senin (4/5).'
    assert tags(title="Ekspor Naik", text=said) == ""
    assert tags(title="Ekspor Naik", text=f"{said} {FILLER}") == ""
    assert tags(text="Jakarta - Pemprov DKI Jakarta menaikkan pajak parkir.") == "31"


def test_a_dateline_elsewhere_places_a_story_that_names_no_other_place():
    assert tags(text="Sidoarjo - Harga udang turun.") == "35 3515"
    assert tags(text="Kabupaten Bogor (ANTARA) - Harga talas turun.") == "32 3201"
    assert tags(text="Surabaya - Panen tebu di Lumajang turun.") == "35 3508"


def test_a_long_article_is_not_tagged_for_a_passing_mention():
    title = "Penjualan Semen Naik"
    assert tags(title=title, text=f"{FILLER} Ia pernah bekerja di Jember.") == ""
    assert tags(title=title, text=f"Pabrik di Tuban, Jawa Timur, sibuk. {FILLER}") == "35 3523"
    assert tags(title=title, text=f"Pabrik Tuban sibuk. {FILLER} Gudang Tuban penuh.") == "35 3523"


def test_a_district_with_a_regencys_name_is_not_that_regency():
    assert tags(text="Panen di Kecamatan Sukoharjo, Pringsewu, naik.") == "18 1810"


@pytest.mark.parametrize(
    ("url", "title", "expected"),
    [
        ("https://www.detik.com/jatim/bisnis/d-1/harga", "Harga Cabai Naik", "35"),
        ("https://www.detik.com/bali/bisnis/d-1/harga", "Harga Cabai di NTB Naik", "52"),
        ("https://www.detik.com/sumbagsel/bisnis/d-1/harga", "Harga Cabai Naik", ""),
        ("https://lampung.antaranews.com/berita/1/harga", "Harga Cabai Naik", "18"),
        ("https://lampung.antaranews.com/berita/1/harga", "Harga Cabai di Metro Naik", "18 1872"),
        ("https://surabaya.bisnis.com/read/1/harga", "Harga Cabai Naik", "35"),
        ("https://info.metrokota.go.id/harga", "Harga Cabai Naik", "18 1872"),
        ("https://radarlamsel.example/harga", "Harga Cabai Naik", "18 1803"),
        ("https://metro.tempo.co/read/1/harga", "Harga Cabai Naik", ""),
        ("https://koran-jakarta.example/harga", "Harga Cabai Naik", ""),
        ("https://kabar.example/2026/harga-cabai-di-way-kanan-naik", "", "18 1807"),
    ],
)
def test_the_address_tells_where_local_news_is_from(url, title, expected):
    assert tags(url=url, title=title, text="Pasokan berkurang.") == expected


def test_users_aliases_match_whole_words_and_beat_the_shipped_ones():
    aliases = {"Bumi Sekala": "1801", "Bogor": "3271", "Metro": "1872"}
    assert tags(aliases, text="Kopi dari bumi sekala laris.") == "18 1801"
    assert tags(aliases, text="Kopi dari Bumi Sekalangan laris.") == ""
    assert tags(aliases, title="Hotel Bogor Penuh") == "32 3271"
    assert tags(aliases, title="Hotel di Kabupaten Bogor Penuh") == "32 3201"
    assert tags(aliases, title="Pasar Metro Ramai") == "18 1872"
    assert tags(title="Pasar Metro Ramai") == ""


@pytest.mark.parametrize("aliases", [{"Lambar": "1899"}, {" - ": "1801"}])
def test_an_unusable_alias_is_refused(aliases):
    with pytest.raises(InputError):
        RegionTagger(aliases)
