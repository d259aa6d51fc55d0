import json
import subprocess

import pytest

from denyut_classifier.transformer.excerpt import excerpt
from denyut_classifier.transformer.firms import SHIPPED_FIRMS, Firms
from denyut_classifier.transformer.recipe import Recipe
from tests.support.articles import cleaned
from tests.support.command import wait_for
from tests.support.models import contrary_rows, tiny_base
from tests.support.news import invented_rows, write_jsonl

OFFLINE = {"HF_HUB_OFFLINE": "1"}


def test_the_encoder_learns_the_labels_and_takes_text_past_its_length(denyut, own_model, tmp_path):
    import onnxruntime
    from tokenizers import Tokenizer

    rows = [*contrary_rows(), contrary_rows()[0] | {"text": "Panen padi Aceh naik. " * 500}]
    judged = denyut.records(
        "classify", write_jsonl(tmp_path / "a.jsonl", rows), "--model", own_model
    )
    assert [(one["kind"], one["sectors"]) for one in judged] == [
        (row["kind"], [row["sectors"]]) for row in rows
    ]
    assert judged[-1]["model"] == json.loads((own_model / "model.json").read_text())["name"]

    # The SVM alone could give those answers, so the encoder is asked by itself too.
    tokenizer = Tokenizer.from_file(str(own_model / "tokenizer.json"))
    session = onnxruntime.InferenceSession(own_model / "cpu.onnx")
    for row in contrary_rows():
        tokens = tokenizer.encode(excerpt(cleaned(title=row["title"]), Firms(SHIPPED_FIRMS))).ids
        assert ("up", "down")[session.run(None, {"tokens": [tokens]})[0][0, :5].argmax()] == row[
            "kind"
        ]


def test_the_folder_holds_no_path_of_the_trainers_and_anyone_may_read_it(own_model):
    assert not own_model.with_name("model.training").exists()
    for path in own_model.iterdir():
        assert b"site-packages" not in path.read_bytes()
        assert str(own_model.parent).encode() not in path.read_bytes()
        assert path.stat().st_mode == (own_model / "model.json").stat().st_mode


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(denyut, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", contrary_rows())
    train = ("train", rows, "--base", tiny_base(tmp_path / "base"), "--batch-size", 1, "--epochs")
    process = denyut.start(*train, 10, "--output", "broken", stderr=subprocess.DEVNULL)
    wait_for((tmp_path / "broken.training/checkpoint.pt").exists)
    process.kill()
    process.wait()

    refused = denyut(*train, 9, "--output", "broken", status=1)
    resumed = denyut(*train, 10, "--output", "broken")
    denyut(*train, 10, "--output", "whole")

    assert "other data or options" in refused.stderr
    assert "Resuming at step 1 of 360" in resumed.stderr
    broken, whole = ((tmp_path / name / "weights.bin").read_bytes() for name in ("broken", "whole"))
    assert broken == whole


def test_the_archive_and_corrections_teach_a_model(denyut, tmp_path):
    corrected = [row | {"date": "1/6/2025"} for row in contrary_rows()]
    news = [*invented_rows(150), *contrary_rows()]
    denyut("ingest", write_jsonl(tmp_path / "news.jsonl", news), "--model", "svm")
    denyut(
        *("train", "--from-archive", write_jsonl(tmp_path / "fixes.jsonl", corrected)),
        *("--base", tiny_base(tmp_path / "indobert-lite-base-p1", "albert"), "--epochs", 1),
    )

    teacher, pupil = (
        [one["kind"] for one in denyut.records("classify", "news.jsonl", "--model", model)]
        for model in ("transformer", "my-model")
    )
    assert pupil[150:] == [row["kind"] for row in corrected] != teacher[150:]
    assert sum(mine == its for mine, its in zip(pupil[:150], teacher, strict=False)) >= 135


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("--model", "transformer"), 1, "'indobenchmark/indobert-base-p1'"),
        (("--base", "mbert", "--output", "rows.jsonl"), 1, "is not a model"),
        (("--base", "mbert", "--output", "."), 1, "is not a model"),
        (("--from-archive",), 1, "has no articles"),
        (("--model", "svm", "--epochs", 2), 2, "no fine-tuning options"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_leaves_nothing(
    denyut, tmp_path, arguments, status, cause
):
    write_jsonl(tmp_path / "rows.jsonl", contrary_rows())
    env = OFFLINE | {"HF_HUB_CACHE": str(tmp_path / "none"), "COLUMNS": "200"}
    assert cause in denyut("train", "rows.jsonl", *arguments, status=status, env=env).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["rows.jsonl"]


def test_an_uncased_base_with_no_stated_limit_is_read_rightly(tmp_path):
    from denyut_classifier.transformer.training.network import load_base

    _, tokenizer = load_base(Recipe(str(tiny_base(tmp_path / "base"))), 2, max_tokens=512)
    assert tokenizer.encode("Panen PADI").tokens == ["[CLS]", "panen", "padi", "[SEP]"]
    assert len(tokenizer.encode("padi " * 600).ids) <= 64
