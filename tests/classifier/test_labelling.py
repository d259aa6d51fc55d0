from collections import Counter

import openpyxl
import pytest

from tests.support.news import write_jsonl


def read_sheet(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill(sheet, path, answers):
    """As a person would: types into a copy, and sorts its rows."""
    rows = sorted(read_sheet(sheet), key=lambda row: row["title"], reverse=len(path.stem) % 2)
    book = openpyxl.Workbook()
    book.active.append(list(rows[0]))
    for row in rows:
        typed = dict(zip(("kind", "sectors", "basis"), answers[row["title"]].split(), strict=False))
        book.active.append(list((row | typed).values()))
    book.save(path)


def test_a_sample_is_balanced_repeatable_and_gives_nothing_away(denyut, tmp_path):
    sizes = {"Kredit Bank": 60, "Penumpang Kereta": 30, "Panen Padi": 2}
    rows = [
        {"title": f"{what} Naik {n} Persen", "date": "2026-01-05"}
        for what in sizes
        for n in range(sizes[what])
    ]
    write_jsonl(tmp_path / "news.jsonl", [*rows, *rows, {"title": "Polisi Tangkap Pencuri"}])
    draw = ("labels", "sample", "news.jsonl", "--rows", 22, "--moving", "--output")

    denyut(*draw, "one.xlsx")
    denyut(*draw, "two.xlsx")

    drawn = read_sheet(tmp_path / "one.xlsx")
    assert Counter(row["title"].split()[0] for row in drawn) == {
        "Kredit": 10,
        "Penumpang": 10,
        "Panen": 2,
    }
    assert len({row["title"] for row in drawn}) == 22
    assert {(row["kind"], row["sectors"]) for row in drawn} == {(None, None)}
    assert drawn == read_sheet(tmp_path / "two.xlsx")
    assert "someone's labels" in denyut(*draw, "one.xlsx", status=1).stderr


def test_a_headline_that_looks_like_a_formula_stays_text(denyut, tmp_path):
    denyut(
        "ingest",
        write_jsonl(tmp_path / "news.jsonl", [{"title": "=1+1 Naik", "date": "2026-01-05"}]),
    )
    denyut("labels", "sample", "--output", "sheet.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active["D2"]
    assert (cell.value, cell.data_type) == ("=1+1 Naik", "s")


def test_a_blank_is_no_vote_and_the_rest_of_its_row_still_counts(denyut, tmp_path):
    said = {"a": "up,C,forward", "b": "down,,", "c": "down,,"}
    for who, labels in said.items():
        (tmp_path / f"{who}.csv").write_text(f"title,kind,sectors,timing\nBerita Satu,{labels}")

    denyut("labels", "merge", *(f"{who}.csv" for who in said), "--output", "all.xlsx")

    [row] = read_sheet(tmp_path / "all.xlsx")
    assert (row["kind"], row["sectors"], row["timing"]) == ("down", "C", "forward")


def test_sheets_are_merged_by_majority_with_disputes_first(denyut, tmp_path):
    said = {
        "Berita Satu": ("up C4 yoy", "Naik c4 y-on-y", "up C5 ctc"),
        "Berita Dua": ("up G", "down G", "neutral G"),
        "Berita Tiga": ("down H5+I1", "down H1+I", "off_topic"),
        "Berita Empat": ("off_topic", "off_topic", ""),
    }
    write_jsonl(tmp_path / "news.jsonl", [{"title": title, "date": "2026-01-05"} for title in said])
    denyut("labels", "sample", "news.jsonl", "--output", "blank.xlsx")
    for at, who in enumerate(("a", "bb", "c")):
        fill(
            tmp_path / "blank.xlsx",
            tmp_path / f"{who}.xlsx",
            {title: said[title][at] for title in said},
        )

    kind, *_ = denyut.records(
        "labels", "merge", "a.xlsx", "bb.xlsx", "c.xlsx", "--output", "all.xlsx"
    )

    merged = read_sheet(tmp_path / "all.xlsx")
    assert {row["title"]: (row["kind"], row["sectors"], row["basis"]) for row in merged} == {
        "Berita Satu": ("up", "C4", "yoy"),
        "Berita Dua": ("disputed", "G", None),
        "Berita Tiga": ("down", "H+I", None),
        "Berita Empat": ("off_topic", None, None),
    }
    assert merged[0]["differences"] == "kind: a up, bb down, c neutral"
    # By hand: 11 answers (4 up, 3 down, 3 off-topic, 1 neutral), with disagreement 3 + 2.
    alpha = 1 - 5 / ((11**2 - 16 - 9 - 9 - 1) / 10)
    assert kind == {
        "field": "kind",
        "alpha": pytest.approx(alpha),
        "compared": 4,
        "unanimous": 2,
        "disputed": 1,
    }
    assert "kind is 'disputed'" in denyut("evaluate", "all.xlsx", "--model", "svm").stderr
    assert (
        "two or more"
        in denyut("labels", "merge", "a.xlsx", "a.xlsx", "--output", "x.xlsx", status=1).stderr
    )
    assert (
        "blank.xlsx: no row has a label"
        in denyut("labels", "merge", "a.xlsx", "blank.xlsx", "--output", "x.xlsx", status=1).stderr
    )
