import random
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC

from denyut_classifier.study.classical import METHODS
from denyut_classifier.study.protocol import Row, compare
from tests.support.models import PLACES, contrary_rows, tiny_base
from tests.support.news import write_jsonl


def labelled_rows(count=120):
    """Each verb comes in several forms, which only a stemmer sees as one."""
    chance = random.Random(0)
    verbs = {"up": ["meningkat", "peningkatan", "ditingkatkan"], "down": ["merosot", "kemerosotan"]}
    periods = {"yoy": "tahunan", "ctc": "semester", "unspecified": ""}
    return [
        {
            "title": f"Omzet {chance.choice(PLACES)} {chance.choice(verbs[kind])} nomor {number}",
            "text": f"Laporan {periods[basis]} toko.",
            "kind": kind,
            "sectors": "ACG"[number % 3],
            "basis": basis,
        }
        for number in range(count)
        for kind, basis in [(chance.choice(["up", "up", "down"]), chance.choice(list(periods)))]
    ]


def test_the_study_scores_every_row_once_beside_the_papers_figures(denyut, tmp_path):
    rows = labelled_rows()
    write_jsonl(
        tmp_path / "rows.jsonl", [*rows, rows[0], rows[0] | {"title": "Lain", "kind": "price"}]
    )
    methods = ("--method", "svm", "--method", "bernoulli-nb")

    lines = denyut.records("evaluate", "rows.jsonl", "--study", *methods, "--plots", "plots")

    line = {(one["task"], one["model"], one["label"]): one for one in lines}
    ups = sum(row["kind"] == "up" for row in rows)
    assert line["movement", "svm", "up"]["taken_for"] == [f"up {ups}", "down 0"]
    assert [
        line["movement", "svm", "all"][name] for name in ("rows", "accuracy", "paper_accuracy")
    ] == [120, 1, 0.844]
    assert line["basis", "svm", "ctc"]["f1"] == 1
    assert [
        line["movement", "indobert-large", "all"][name] for name in ("accuracy", "paper_accuracy")
    ] == [None, 0.8881]
    plots = sorted((tmp_path / "plots").iterdir())
    assert [path.stem for path in plots] == [
        "basis-bernoulli-nb",
        "basis-svm",
        "movement-bernoulli-nb",
        "movement-svm",
    ]
    assert plots[0].read_bytes().startswith(b"\x89PNG")


def test_a_forest_and_a_transformer_on_one_split_of_a_sample(denyut, tmp_path):
    rows = [row | {"text": f"Nomor {number}"} for number, row in enumerate(contrary_rows() * 3)]
    lines = denyut.records(
        *("evaluate", write_jsonl(tmp_path / "rows.jsonl", rows), "--sample", 100, "--one-split"),
        *("--method", "random-forest", "--base", tiny_base(tmp_path / "tiny")),
    )
    tiny, forest = (one for one in lines if one["label"] == "all" and one["rows"])
    assert (tiny["rows"], forest["rows"]) == (10, 10)
    assert tiny["setting"].startswith("epoch")
    assert "trees" in forest["setting"]


def test_folds_keep_the_sector_mix_and_test_rows_choose_no_setting():
    rows = [
        Row(f"{'AAAB'[n % 4]} {n}", "AAAB"[n % 4], ("up", "down")[n % 3 == 0], None)
        for n in range(200)
    ]
    truth = {row.text: row.movement for row in rows}
    wrong = {"up": "down", "down": "up"}

    def method(texts, labels, others):
        assert Counter(text[0] for text in others) == {"A": 30, "B": 10}
        assert len(texts) == 160
        assert set(texts).isdisjoint(others)
        # Each setting is right on one half alone, so whatever validation picks must fail the test.
        for half in (0, 1):
            guesses = [
                truth[t] if at % 2 == half else wrong[truth[t]] for at, t in enumerate(others)
            ]
            yield f"half {half}", np.array(guesses, object)

    result = compare(rows, "movement", "", method, lambda: None, once=False)
    assert len(result.truth) == 200
    assert result.guesses == [wrong[label] for label in result.truth]


def test_stems_join_a_words_forms():
    texts = np.array(["omzet meningkat", "omzet merosot"] * 3, object)
    labels = np.array(["up", "down"] * 3, object)
    unseen = np.array(["kemerosotan", "peningkatan"], object)
    assert dict(METHODS["multinomial-nb"](texts, labels, unseen))["alpha 1.0"].tolist() == [
        "down",
        "up",
    ]


@pytest.mark.parametrize(
    ("kernel", "cost", "gamma"),
    [("rbf", 10, "scale"), ("poly", 1000, 0.1), ("sigmoid", 1000, "auto")],
)
def test_the_svms_grid_is_scikit_learns_own(kernel, cost, gamma):
    chance = random.Random(1)
    texts = np.array(
        [" ".join(f"w{chance.randrange(40)}" for _ in range(8)) for _ in range(200)], object
    )
    labels = np.array([("up", "down")[text.count("w1") > 1] for text in texts], object)
    vectorizer = TfidfVectorizer().fit(texts[:120])
    plain = SVC(kernel=kernel, C=cost, gamma=gamma).fit(
        vectorizer.transform(texts[:120]), labels[:120]
    )

    guesses = dict(METHODS["svm"](texts[:120], labels[:120], texts[120:]))

    ours = guesses[f"{kernel}, C {cost}, gamma {gamma}"].tolist()
    assert ours == plain.predict(vectorizer.transform(texts[120:])).tolist()
    assert set(ours) == {"up", "down"}


def test_too_few_rows_are_refused_with_the_number(denyut, tmp_path):
    write_jsonl(tmp_path / "rows.jsonl", labelled_rows(30))
    assert (
        "needs 50 up or down rows; found 30"
        in denyut("evaluate", "rows.jsonl", "--study", status=1).stderr
    )
