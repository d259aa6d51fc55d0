import shutil

import pytest
from prometheus_client import REGISTRY

from denyut_classifier.fallback import ModelWithFallback
from denyut_classifier.stage import SHIPPED_TRANSFORMER, classify
from tests.support.articles import cleaned
from tests.support.command import Denyut, wait_for
from tests.support.models import POISON, contrary_rows, copy_that_fails_on_poison
from tests.support.news import counts_in, write_jsonl


def fallbacks():
    return REGISTRY.get_sample_value("denyut_model_fallbacks_total")


def is_in_use(name):
    return REGISTRY.get_sample_value("denyut_model_in_use", {"model": name}) == 1


def test_the_svm_stands_in_from_a_failure_until_the_model_is_tried_again(tmp_path, caplog):
    model = ModelWithFallback(str(copy_that_fails_on_poison(SHIPPED_TRANSFORMER, tmp_path / "m")))
    good, bad = cleaned(title="Penjualan Mobil Naik"), cleaned(title=f"Buruh Pabrik {POISON}")
    counted = fallbacks()

    [before] = classify([good], model)
    during = classify([good, bad], model) + classify([good], model)

    assert before.model.startswith("transformer-")
    assert [one.model.partition("-")[0] for one in during] == ["svm+fallback"] * 3
    assert during[0].kind == "up"
    assert fallbacks() == counted + 3
    assert is_in_use(during[0].model)
    assert not is_in_use(before.model)
    assert "SVM stands in" in caplog.text

    wait_for(model.is_working)
    assert classify([good], model) == [before]
    assert is_in_use(before.model)


@pytest.mark.parametrize("failure", ["ImportError('DLL load failed')", "MemoryError()"])
def test_a_machine_that_cannot_run_the_transformer_still_classifies(denyut, tmp_path, failure):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/onnxruntime.py").write_text(f"raise {failure}")
    write_jsonl(tmp_path / "one.jsonl", [{"title": "Penjualan Mobil Naik"}])

    result = denyut("classify", "one.jsonl", "--format", "csv", env={"PYTHONPATH": "site"})

    assert ",up," in result.stdout
    assert ",svm+fallback-" in result.stdout
    assert "SVM stands in" in result.stderr


def test_a_later_ingest_mends_what_was_judged_in_fallback_and_nothing_else(own_model, tmp_path):
    model = copy_that_fails_on_poison(own_model, tmp_path / "model")
    rows = [
        *contrary_rows(),
        {"title": f"Kredit bank Aceh naik, pegawai {POISON}", "date": "2025-06-01"},
    ]
    write_jsonl(tmp_path / "rows.jsonl", rows)
    write_jsonl(tmp_path / "other.jsonl", [{"title": "Ekspor Kopi Naik", "date": "2025-06-02"}])
    disturbed, calm = Denyut(tmp_path / "a", model=model), Denyut(tmp_path / "b", model=own_model)
    for denyut in (disturbed, calm):
        denyut("ingest", "other.jsonl", "--model", "svm")
        denyut("ingest", "rows.jsonl")
    assert counts_in(disturbed.data) != counts_in(calm.data)

    shutil.copytree(own_model, model, dirs_exist_ok=True)
    mended = disturbed("ingest", write_jsonl(tmp_path / "first.jsonl", rows[:1]))

    assert "Judging again the 40 articles" in mended.stderr
    assert counts_in(disturbed.data) == counts_in(calm.data)
    articles = disturbed.records("articles", "--as-of", "2025-06-02")
    assert articles == calm.records("articles", "--as-of", "2025-06-02")
    assert [one["model"].partition("-")[0] for one in articles] == ["svm"] + ["transformer"] * 41


def test_an_article_that_always_breaks_the_model_holds_up_no_other(own_model, tmp_path):
    denyut = Denyut(tmp_path / "a", model=copy_that_fails_on_poison(own_model, tmp_path / "model"))
    poisoned = {"title": f"Pegawai bank {POISON}", "date": "2025-06-02"}
    denyut("ingest", write_jsonl(tmp_path / "rows.jsonl", [*contrary_rows(), poisoned]))

    denyut("ingest", write_jsonl(tmp_path / "first.jsonl", contrary_rows()[:1]))

    models = [one["model"].partition("-")[0] for one in denyut.records("articles")]
    assert models == ["svm+fallback"] + ["transformer"] * 40
    assert "the encoder failed" in denyut("reclassify", status=1).stderr


@pytest.mark.parametrize("wrong", [".", "one.jsonl"])
def test_what_is_no_model_is_an_error_and_no_reason_to_fall_back(denyut, tmp_path, wrong):
    write_jsonl(tmp_path / "one.jsonl", [{"title": "Penjualan Mobil Naik"}])
    assert denyut("classify", "one.jsonl", "--model", wrong, status=1).stdout == ""
