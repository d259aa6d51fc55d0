import csv

import numpy as np
import pytest

from denyut.errors import InputError
from denyut_classifier.labels import read_labels
from denyut_classifier.stage import SHIPPED_SVM, load_model


def test_the_shipped_model_holds_only_plain_arrays():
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
