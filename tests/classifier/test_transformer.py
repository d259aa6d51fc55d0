import json
import shutil
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer

from denyut.errors import InputError
from denyut.messages import BASES
from denyut_classifier.stage import SHIPPED_TRANSFORMER, classify, load_model
from denyut_classifier.transformer.excerpt import excerpt
from denyut_classifier.transformer.firms import SHIPPED_FIRMS, Firms
from tests.support.articles import cleaned
from tests.support.news import invented_rows, write_jsonl

FIRMS = Firms(SHIPPED_FIRMS)


def test_it_is_the_default_and_needs_no_torch(tmp_path):
    write_jsonl(tmp_path / "one.jsonl", [{"title": "Penjualan Mobil Naik"}])
    command = ["-X", "importtime", "-m", "denyut_app", "classify", "one.jsonl", "--format", "json"]
    result = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert json.loads(result.stdout)[0]["model"].startswith("transformer-")
    assert "onnxruntime" in imported
    assert imported.isdisjoint({"torch", "transformers", "onnx", "sklearn"})


@pytest.mark.parametrize(
    ("title", "kind", "sector", "basis"),
    [
        ("Rugi Maskapai Menyusut 40 Persen", "up", "H", "unspecified"),
        ("Kredit Macet Perbankan Melonjak", "down", "K", "unspecified"),
        ("Laba MIKA Naik 12% pada Semester I-2026", "up", "Q", "ctc"),
        ("Volume Air PDAM yang Terjual Menurun", "down", "E", "unspecified"),
        ("Produksi Semen Naik 4% Dibanding Kuartal Sebelumnya", "up", "C", "qtq"),
    ],
)
def test_meaning_tickers_and_rare_labels(title, kind, sector, basis):
    [article] = classify([cleaned(title=title)], load_model("transformer"))
    assert (article.kind, article.sectors[0], article.basis) == (kind, sector, basis)


def test_the_period_cues_take_a_flow_up_to_a_month_as_more_cumulative_than_a_stock():
    rest = "Bank Nusa Lestari hingga Mei 2026 tumbuh 12% secara tahunan, kata direkturnya."
    articles = [
        cleaned(title=f"{what} Bank Tumbuh", text=f"{what} {rest}") for what in ("Laba", "Aset")
    ]
    logits = load_model("transformer").cues.logits(articles)
    flow, stock = logits[:, BASES.index("ctc")] - logits[:, BASES.index("yoy")]
    assert flow > stock


@pytest.mark.parametrize(
    ("text", "explained"),
    [
        ("Laba ADRO Naik, ADRO Bagi Dividen", "Laba ADRO [batu bara] Naik, ADRO Bagi Dividen"),
        ("Laba BRI Finance dan BRI", "Laba BRI Finance [pembiayaan] dan BRI [bank]"),
        ("GEMPA BUMI GUNCANG KOTA", "GEMPA BUMI GUNCANG KOTA"),
        ("Gempa Bumi dan BRIN", "Gempa Bumi dan BRIN"),
    ],
)
def test_firms_are_explained_and_ordinary_words_are_not(text, explained):
    assert FIRMS.explain(text) == explained


def test_a_period_deep_in_the_body_is_read_and_the_filler_before_it_is_not():
    filler = "".join(f"Pengunjung menikmati hidangan di meja {table}. " for table in range(60))
    article = cleaned(
        title="Omzet Naik", text=f"{filler}Omzet naik 7,25% secara kuartalan. Selesai."
    )
    read = excerpt(article, FIRMS)
    assert read.startswith("omzet naik | pengunjung")
    assert read.endswith("| omzet naik 7,2% secara kuartalan.")
    assert "meja 30" not in read


def test_the_gpus_graph_answers_as_the_cpus_does():
    """Both run on the CPU here. Only the CPU's rounds its activations to int8."""
    tokenizer = Tokenizer.from_file(str(SHIPPED_TRANSFORMER / "tokenizer.json"))
    rows = [tokenizer.encode(excerpt(cleaned(**row), FIRMS)).ids for row in invented_rows(30)]
    graphs = [
        onnxruntime.InferenceSession(SHIPPED_TRANSFORMER / name, providers=["CPUExecutionProvider"])
        for name in ("cpu.onnx", "gpu.onnx")
    ]
    cpu, gpu = (
        np.array([one.run(None, {"tokens": [row]})[0][0] for row in rows]) for one in graphs
    )
    [together] = graphs[1].run(None, {"tokens": [row[:8] for row in rows]})
    [alone] = graphs[1].run(None, {"tokens": [rows[3][:8]]})
    assert np.corrcoef(cpu.ravel(), gpu.ravel())[0, 1] > 0.99
    assert together[3] == pytest.approx(alone[0], abs=1e-4)


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("weights.bin", lambda content: content[:-1] + bytes([content[-1] ^ 1]), "damaged"),
        ("svm.npz", lambda _: (SHIPPED_TRANSFORMER / "svm.npz").read_bytes(), "damaged"),
        ("model.json", lambda content: content[:50], "damaged"),
        ("model.json", lambda content: content.replace(b'"format": 1', b'"format": 2'), "newer"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(own_model, tmp_path, part, change, cause):
    copy = shutil.copytree(own_model, tmp_path / "copy")
    (copy / part).write_bytes(change((copy / part).read_bytes()))
    with pytest.raises(InputError, match=f"{part} is .*{cause}"):
        load_model(str(copy))
