import pytest

from tests.support.articles import judged
from tests.support.dashboard import COFFEE, id_of, known_news, store, titles, votes

VERDICT = {"kind": "down", "subsectors": ["B2", "C1"], "timing": "forward", "basis": "qtq"}


@pytest.fixture(autouse=True)
def _news(denyut):
    store(denyut, known_news())


def test_a_correction_moves_the_votes_and_an_undo_moves_them_back(denyut, api):
    before, coffee = votes(api), id_of(api, "kopi")

    corrected = api.put("correction", params=coffee, json=VERDICT).json()

    assert (corrected["sectors"], corrected["is_corrected"]) == (["B", "C"], True)
    assert votes(api) == {"B": (0, 1), "C": (1, 2), "F": (1, 0), "G": (1, 0)}
    assert votes(api, region="Lampung", timing="forward") == {"B": (0, 1), "C": (0, 1)}
    assert titles(api, basis="qtq") == titles(api, corrected=True) == ["Panen Kopi Melimpah"]
    [printed] = denyut.records("articles", "--votes", "--sector", "B")
    assert (printed["kind"], printed["is_corrected"]) == ("down", True)

    assert api.delete("correction", params=coffee).json()["kind"] == "up"
    assert (votes(api), titles(api, corrected=True)) == (before, [])


def test_it_outlives_a_new_model_a_new_version_and_an_earlier_copy(denyut, api):
    api.put("correction", params=id_of(api, "kopi"), json=VERDICT)

    denyut("reclassify", "--model", "svm")
    assert votes(api)["B"] == (0, 1)

    edited = {"url": "https://a.test/d-1/y", "text": COFFEE, "date": "2026-05-10 09:00"}
    store(denyut, [judged("up", ["A"], model="transformer-9", title="Disunting", **edited)])
    assert titles(api, sector="B") == ["Disunting"]

    store(denyut, [judged("up", ["A"], title="Lebih Dulu", text=COFFEE, date="2026-05-09")])
    assert (titles(api, sector="B"), votes(api)["B"]) == (["Lebih Dulu"], (0, 1))


def test_it_stays_with_a_copy_when_the_original_is_rewritten(denyut, api):
    api.put("correction", params=id_of(api, "kopi"), json=VERDICT)

    rewritten = {"text": COFFEE[::-1], "date": "2026-05-10 09:00"}
    store(denyut, [judged("up", ["A"], title="Lain", url="https://a.test/d-1/x", **rewritten)])

    assert titles(api, sector="B") == ["Kopi Melimpah", "Lain"]


def test_a_reviewed_article_leaves_the_queue_and_exports_as_training_data(denyut, api, tmp_path):
    api.put("correction", params=id_of(api, "tekstil"), json={"kind": "down", "subsectors": ["C4"]})
    api.put("correction", params=id_of(api, "rapat"), json={"kind": "off_topic"})
    assert titles(api, doubtful=True) == ["Tol Baru Dibangun"]

    denyut("export", "--corrections", "--output", "mine.csv")

    assert (tmp_path / "mine.csv").read_bytes() == api.get("corrections.csv").content
    scores = {one["metric"]: one for one in denyut.records("evaluate", "mine.csv")}
    assert (scores["sector_accuracy"]["rows"], scores["sector_accuracy"]["value"]) == (1, 1)
    assert ",off_topic," in (tmp_path / "mine.csv").read_text("utf-8")


def test_a_correction_that_makes_no_sense_changes_nothing(denyut, api):
    before, coffee = votes(api), id_of(api, "kopi")
    [photo] = denyut.records("articles", "--set-aside")

    answers = [
        api.put("correction", params=coffee, json={"kind": "up"}),
        api.put("correction", params=coffee, json={"kind": "up", "subsectors": ["Z"]}),
        api.put("correction", params={"id": "nothing"}, json=VERDICT),
        api.put("correction", params={"id": photo["id"]}, json=VERDICT),
    ]

    assert [answer.status_code for answer in answers] == [422, 422, 404, 409]
    assert "needs a sector" in answers[0].json()["detail"]
    assert votes(api) == before
