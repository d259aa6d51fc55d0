import json
from datetime import datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from denyut.clock import WIB
from denyut.errors import InputError
from denyut.news_files import NewsFile, NewsRow
from denyut.tables import BadRow
from tests.support.command import REAL_DATA, needs_real_data

NOW = datetime(2026, 6, 1, tzinfo=WIB)
EXPECTED = [
    ("Laba Kafé Naik, Omzet “Rekor”", "2024-01-13 10:00"),
    ("Panen Turun", "2024-02-01 08:30"),
]
FIRST, SECOND = (title for title, _ in EXPECTED)
CLEAN = f'title,date\n"{FIRST}",2024-01-13 10:00\n{SECOND},2024-02-01 08:30\n'


def read(path):
    return [
        (
            row.article.title,
            row.article.published_at and f"{row.article.published_at:%Y-%m-%d %H:%M}",
        )
        if isinstance(row, NewsRow)
        else row
        for row in NewsFile(path, NOW)
    ]


def saved(tmp_path, content, name="news.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        f"Daftar berita\nJudul,ekspor\n\n{CLEAN}\n,\n",
        f"sep=;\nJUDUL BERITA ;Tanggal Terbit\n{FIRST};13/01/2024 10.00\n{SECOND};01/02/2024 08.30",
        f"tanggal\tjam\tjudul\n1/13/2024\t10:00\t{FIRST}\n2/1/2024\t08:30 WIB\t{SECOND}\n",
        f"Tanggal (scraping);Judul;Tanggal Posting;Jam\n2026-01-01;{FIRST};2024-01-13T00:00:00;11:00 WITA\n2026-01-01;{SECOND};2024-02-01 00:00;08:30",
        f"judul;publisher;Hari/Tanggal;waktu\n{FIRST};Koran;Sabtu, 13 Januari 2024;10:00\n{SECOND};Koran;Kamis, 1 Feb 2024;08:30",
        CLEAN.replace(f"\n{SECOND}", f"\ntitle,date\n{SECOND}"),
    ],
    ids=[
        "bom",
        "utf-16",
        "cp1252",
        "cr",
        "title rows",
        "semicolons",
        "time column",
        "two dates",
        "day name",
        "joined",
    ],
)
def test_a_csv_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert read(saved(tmp_path, content, "News.CSV")) == EXPECTED


@pytest.mark.parametrize("form", ["json", "wrapped", "jsonl", "xlsx", "parquet"])
def test_a_news_watch_export_reads_the_same_in_every_format(tmp_path, form):
    rows = [
        {
            "title": title,
            "publish_date": f"{date}:00",
            "author": "Unknown",
            "content": "Isi.",
            "link": None,
        }
        for title, date in EXPECTED
    ]
    path = tmp_path / f"export.{form.replace('wrapped', 'json')}"
    if form in ("xlsx", "parquet"):
        rows = [
            {**row, "publish_date": datetime.fromisoformat(row["publish_date"])} for row in rows
        ]
    if form == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(["Catatan"])
        sheet = book.create_sheet("Berita")
        for line in (["Ekspor"], [], list(rows[0]), *(list(row.values()) for row in rows)):
            sheet.append(line)
        book.save(path)
    elif form == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    else:
        texts = {"json": json.dumps(rows), "wrapped": json.dumps({"articles": rows})}
        path.write_text(texts.get(form) or "\n".join(map(json.dumps, rows)))

    assert read(path) == EXPECTED
    assert {row.article.author for row in NewsFile(path, NOW)} == {""}


def test_bad_rows_are_numbered_and_a_stray_quote_costs_no_other_row(tmp_path):
    text = 'title,date\n"Tak Ditutup,2024-01-01\nBaik,2024-01-02\nA, B,2024-01-03\n,2024-01-04\nAkhir,2024-01-05'
    unclosed, good, extra, empty, last = read(saved(tmp_path, text))
    assert unclosed.place == "row 2"
    assert (good[0], last[0]) == ("Baik", "Akhir")
    assert (extra.place, empty) == ("row 4", BadRow("row 5", "no title or text"))


@pytest.mark.parametrize(
    "rows",
    [
        '"Tak Ditutup,2024-01-01,x\nTertelan,2024-01-02,x\nLayar 6",2024-01-03,x',
        'Judul,2024-01-01,"Kata "dia" begini.\nParagraf dua.\nParagraf tiga."',
    ],
)
def test_rows_that_quotes_merge_or_split_are_reported(tmp_path, rows):
    *damaged, last = read(saved(tmp_path, f"title,date,text\n{rows}\nAkhir,2024-01-05,x"))
    assert "quote" in damaged[-1].reason
    assert all(isinstance(row, BadRow) or row[0] == "Judul" for row in damaged)
    assert last[0] == "Akhir"


@pytest.mark.parametrize("column", [list, lambda cells: dict(enumerate(cells))])
def test_json_by_column_reads_as_rows(tmp_path, column):
    table = dict(zip(("title", "date"), map(column, zip(*EXPECTED, strict=True)), strict=True))
    assert read(saved(tmp_path, json.dumps(table), "a.json")) == EXPECTED


def test_a_link_in_the_source_column_is_the_address(tmp_path):
    [row] = NewsFile(saved(tmp_path, "judul,sumber\nA,https://koran.test/a"), NOW)
    assert row.article.url == "https://koran.test/a"


def test_a_bad_json_line_is_numbered_and_the_rest_go_on(tmp_path):
    first, bad, deep, last = read(
        saved(
            tmp_path,
            f'{{"title": "A \\ud83d"}}\n{{oops\n{"[" * 10**5}\n{{"title": "B"}}',
            "a.jsonl",
        )
    )
    assert (first[0], bad.place, deep.place, last[0]) == ("A ?", "line 2", "line 3", "B")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "nama,umur\nA,3", "'nama', 'umur'"),
        ("a.csv", "title,date\nA,01/02/2024", "--date-order"),
        ("a.json", '[{"title": "A"},]', "not JSON"),
        ("a.xlsx", "title\nA", "workbook"),
        ("a.parquet", "title\nA", "Parquet"),
        ("a.pdf", "title\nA", ".csv"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name, content, words):
    with pytest.raises(InputError) as error:
        NewsFile(saved(tmp_path, content, name), NOW)
    assert name in str(error.value)
    assert words in str(error.value)


@needs_real_data
def test_every_real_export_is_read_with_no_option():
    paths = sorted((REAL_DATA / "as-saved").iterdir())
    assert len(paths) == 7
    for path in paths:
        rows = read(path)
        assert len(rows) in (25, 400), path
        assert not any(isinstance(row, BadRow) for row in rows), path
        assert sum(date is None for _, date in rows) == (3 if "kontan" in path.name else 0), path
