import csv

import numpy as np
import pytest

from denyut.errors import InputError
from denyut_classifier.labels import read_labels
from denyut_classifier.stage import SHIPPED_SVM, classify, load_model
from tests.support.articles import cleaned
from tests.support.command import REAL_DATA, needs_real_data
from tests.support.news import invented_rows


@pytest.fixture(scope="module")
def model():
    return load_model("svm")


@pytest.mark.parametrize(
    ("title", "kind", "subsector"),
    [
        ("Penjualan Mobil Naik 15 Persen", "up", "G1"),
        ("Penjualan Mobil Turun 15 Persen", "down", "G1"),
        ("Pabrik Tekstil Tutup, Ribuan Buruh Kena PHK", "down", "C4"),
        ("Jumlah Penumpang Kereta Api Melonjak", "up", "H1"),
        ("Harga Emas Naik Lagi Hari Ini", "price", "B3"),
        ("Polisi Tangkap Pencuri Sepeda", "off_topic", None),
    ],
)
def test_plain_headlines(model, title, kind, subsector):
    [article] = classify([cleaned(title=title)], model)
    assert (article.kind, next(iter(article.subsectors), None)) == (kind, subsector)
    assert max(article.scores, key=article.scores.get) == kind
    assert sum(article.scores.values()) == pytest.approx(1, abs=1e-5)
    assert (article.basis is None) == (article.timing is None) == (kind not in ("up", "down"))
    assert article.model.startswith("svm")


def test_the_evidence_is_the_sentence_with_the_figure(model):
    figure = (
        "Laba bersih PT. Bank Nusa Lestari Tbk. naik 12,5% secara tahunan menjadi Rp 1.200 miliar."
    )
    text = f"Perseroan menggelar paparan publik di kantor pusatnya.{figure} Acara itu ditutup dengan sesi foto."
    [article] = classify([cleaned(title="Laba Bank Nusa Lestari Naik", text=text)], model)
    assert (article.evidence, article.basis, article.timing) == (figure, "yoy", "actual")


def test_a_judgement_does_not_depend_on_its_batch(model):
    articles = [cleaned(**row) for row in invented_rows(200)] + [cleaned(title="漢字"), cleaned()]
    assert classify(articles, model) == [classify([article], model)[0] for article in articles]


def test_the_shipped_model_is_small_and_holds_only_plain_arrays():
    assert SHIPPED_SVM.stat().st_size <= 15_000_000
    with np.load(SHIPPED_SVM, allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} <= set("fiuU")


def test_a_damaged_or_pickled_model_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(SHIPPED_SVM.read_bytes()[:5000])
    np.savez(tmp_path / "pickled.npz", format=np.array([{}], dtype=object))
    for name in ("cut.npz", "pickled.npz"):
        with pytest.raises(InputError, match="damaged"):
            load_model(str(tmp_path / name))


def test_labels_are_read_as_people_type_them():
    labels = read_labels(
        {"kind": " Naik.", "sectors": "a1C + M,N; R,S,T,U", "basis": "y-on-y", "timing": "NA"}
    )
    assert labels[:5] == ("up", ("A", "MN", "RSTU"), ("A1c", "MN", "RSTU"), "actual", "yoy")


def test_a_user_trains_scores_and_reclassifies_with_a_model_of_their_own(denyut, tmp_path):
    # The opposite of the usual meaning, so that only this model can give these answers.
    rows = [
        (f"{thing} {place} {verb}", "2025-06-01", kind, sector)
        for place in ["Aceh", "Bali", "Jambi", "Riau", "Papua", "Banten", "Maluku", "Lampung"]
        for thing, sector in (("Panen padi", "P"), ("Kredit bank", "E"))
        for verb, kind in (("naik", "down"), ("turun", "up"))
    ]
    with (tmp_path / "labelled.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("judul", "tanggal", "kind", "sektor"), *rows, ("X", "", "naikk", "A")]
        )

    trained = denyut("train", "labelled.csv", "--output", "models/mine.npz")
    scores = denyut.records("evaluate", "labelled.csv", "--model", "models/mine.npz")
    assert "row 34: kind is 'naikk'" in trained.stderr
    assert {one["metric"] for one in scores if one["value"] is None} >= {
        "timing_accuracy",
        "subsector_accuracy",
    }
    assert (
        "is not a model"
        in denyut("train", "labelled.csv", "--output", "labelled.csv", status=1).stderr
    )
    assert scores[0] == {"metric": "signal_f1", "value": 1.0, "rows": 32}

    def education_votes():
        signals = denyut.records("signals", "--as-of", "2025-06-01")
        return next((one["up"], one["down"]) for one in signals if one["sector"] == "P")

    denyut("ingest", "labelled.csv")
    assert education_votes() == (0, 0)
    denyut("reclassify", env={"DENYUT_MODEL": "models/mine.npz"})
    denyut("ingest", "labelled.csv")
    assert education_votes() == (8, 8)
    denyut("reclassify", "--model", "svm")
    assert education_votes() == (0, 0)


def test_too_few_labels_are_refused_with_the_reason(denyut, tmp_path):
    (tmp_path / "few.csv").write_text("title,kind,sectors\nA naik,up,A")
    assert "at least 20" in denyut("train", "few.csv", status=1).stderr


@needs_real_data
def test_the_shipped_model_meets_its_targets_on_dev(denyut):
    scores = denyut.records("evaluate", REAL_DATA / "labelled/dev.parquet")
    values = {score["metric"]: score["value"] for score in scores}
    assert values["signal_f1"] >= 0.65
    assert values["movement_accuracy"] >= 0.93
    assert values["sector_accuracy"] >= 0.89
    assert values["calibration_error"] <= 0.05
