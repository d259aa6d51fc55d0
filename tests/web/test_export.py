import csv
import io

import openpyxl
import pytest

from tests.support.articles import judged
from tests.support.dashboard import COFFEE, MAY, sheets, store


def exported(denyut, tmp_path, *options):
    denyut("export", "--output", "out/book.xlsx", *options)
    return (tmp_path / "out/book.xlsx").read_bytes()


def test_the_workbook_has_the_quarters_news_in_bps_order(shelf, shelf_api, tmp_path):
    book = sheets(exported(shelf, tmp_path, "--quarter", "2026Q2"))

    header, *news = book["Berita"]
    assert header == (
        *("Kode", "Sektor/Subsektor", "Tanggal", "Judul", "Ringkasan Fenomena", "Arah"),
        *("Realisasi/Rencana", "Basis", "Wilayah", "Sumber", "Tautan"),
    )
    assert [(row[0], row[3], row[5], row[6]) for row in news] == [
        ("A1c", "Panen Kopi Melimpah", "Naik", "Realisasi"),
        ("C4", "Pabrik Tekstil di Kota Semarang Tutup", "Turun", "Realisasi"),
        ("C4", "Pesanan Kain Naik", "Naik", "Realisasi"),
        ("F", "Tol Baru Dibangun", "Naik", "Rencana"),
        ("G2", "Pesanan Kain Naik", "Naik", "Realisasi"),
        ("K1", "Laba Bank Naik pada Kuartal II-2026", "Naik", "Realisasi"),
    ]
    assert (str(news[0][2].date()), news[0][4]) == ("2026-05-10", COFFEE)
    assert news[0][8:] == ("Kabupaten Lampung Barat", "a", "https://a.test/d-1/x")
    assert [row[3] for row in book["Harga"][1:]] == ["Harga Cabai di Lampung Naik"]
    assert sheets(shelf_api.get("workbook.xlsx?quarter=2026Q2").content) == book


def test_the_summary_counts_a_regions_news_and_shows_the_gaps(shelf, tmp_path):
    book = sheets(exported(shelf, tmp_path, "--quarter", "2026Q2", "--region", "lampung"))

    summary = {row[0]: row[2:] for row in book["Ringkasan"][4:]}
    assert book["Ringkasan"][0][0] == "Fenomena Triwulan II 2026: Lampung"
    assert summary["A"] == summary["A1"] == (1, 0, 0, 1, 1, "Berita sedikit")
    assert summary["C"] == (0, 0, 0, None, 0, "Belum ada berita")
    assert len(book["Berita"]) == 2


def test_news_stays_text_in_every_cell(denyut, tmp_path):
    hostile = ['=HYPERLINK("http://a.test")', "{=1+1}", "+1", "@SUM(A1)"]
    store(denyut, [judged(title=one, outlet=one, url="javascript:alert(1)") for one in hostile])

    book = openpyxl.load_workbook(io.BytesIO(exported(denyut, tmp_path, "--quarter", "2026Q2")))

    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert set(hostile) <= {cell.value for cell in cells}
    assert [cell.value for cell in cells if cell.data_type == "f" or cell.hyperlink] == []
    assert not any("javascript" in str(cell.value) for cell in cells)


def test_the_history_has_each_days_signals(shelf, shelf_api, tmp_path):
    shelf("export", "--quarter", "2026Q2", "--output", "history.csv")

    with (tmp_path / "history.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 91 * 19
    assert [(row["sector"], int(row["up"])) for row in rows if row["as_of"] == MAY["as_of"]] == [
        (one["sector"], one["up"]) for one in shelf_api.get("signals", params=MAY).json()
    ]
    downloaded = shelf_api.get("history.csv", params={"as_of": "2026-06-30", "days": 91})
    assert downloaded.content == (tmp_path / "history.csv").read_bytes()


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (("--output", "a.xlsx"), 2, "--quarter"),
        (("--output", "a.pdf", "--quarter", "2026Q2"), 2, ".xlsx"),
        (("--output", "a.xlsx", "--quarter", "2026Q2", "--region", "Atlantis"), 1, "Atlantis"),
    ],
)
def test_wrong_options_write_nothing(shelf, tmp_path, options, status, cause):
    assert cause in shelf("export", *options, status=status).stderr
    assert list(tmp_path.iterdir()) == []
