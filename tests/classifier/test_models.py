"""What holds for both shipped models."""

import pytest

from denyut_classifier.stage import SHIPPED_TRANSFORMER, classify, load_model
from tests.support.articles import cleaned
from tests.support.command import REAL_DATA, needs_real_data
from tests.support.news import invented_rows


@pytest.fixture(scope="module", params=["svm", "transformer"])
def model(request):
    loaded = load_model(request.param)
    assert loaded.name.startswith(request.param)
    return loaded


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
    assert article.model == model.name


def test_the_evidence_is_the_sentence_with_the_figure(model):
    figure = (
        "Laba bersih PT. Bank Nusa Lestari Tbk. naik 12,5% secara tahunan menjadi Rp 1.200 miliar."
    )
    text = f"Perseroan menggelar paparan publik di kantor pusatnya.{figure} Acara itu ditutup dengan sesi foto."
    [article] = classify([cleaned(title="Laba Bank Nusa Lestari Naik", text=text)], model)
    assert (article.evidence, article.basis, article.timing) == (figure, "yoy", "actual")


def test_a_judgement_does_not_depend_on_its_batch(model):
    odd = [cleaned(title="漢字"), cleaned(), cleaned(title="x" * 5000, text="laba naik " * 9000)]
    articles = [cleaned(**row) for row in invented_rows(120)] + odd
    assert classify(articles, model) == [classify([article], model)[0] for article in articles]


def test_the_shipped_models_are_small():
    assert sum(path.stat().st_size for path in SHIPPED_TRANSFORMER.iterdir()) <= 50_000_000


@needs_real_data
def test_the_shipped_models_keep_their_scores_on_dev(denyut):
    def scores(*options):
        records = denyut.records("evaluate", REAL_DATA / "labelled/dev.parquet", *options)
        return {record["metric"]: record["value"] for record in records}

    svm, default = scores("--model", "svm"), scores()
    assert svm["signal_f1"] >= 0.65
    assert svm["movement_accuracy"] >= 0.93
    assert svm["sector_accuracy"] >= 0.89
    assert default["signal_f1"] >= max(0.76, svm["signal_f1"])
    assert default["movement_accuracy"] >= 0.96
    assert default["sector_accuracy"] >= 0.92
    assert default["basis_accuracy"] >= 0.88
    assert max(svm["calibration_error"], default["calibration_error"]) <= 0.05
