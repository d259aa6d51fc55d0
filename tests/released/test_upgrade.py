"""What a released Denyut stored. Its own `ingest` and `train` wrote the files, of invented news."""

import shutil
from pathlib import Path

from tests.support.dashboard import id_of, titles, votes
from tests.support.news import counts_in, write_jsonl

FIRST = Path(__file__).with_name("0.1.0")


def test_its_data_folder_opens_whole_and_gains_regions_periods_and_corrections(denyut, request):
    denyut.data.mkdir()
    shutil.copy(FIRST / "denyut.sqlite", denyut.data)
    counted = counts_in(denyut.data)

    api = request.getfixturevalue("api")

    assert len(denyut.records("articles")) == 6
    assert votes(api) == {"A": (1, 0), "G": (0, 1)}
    assert titles(api, region="1801", search="musim") == ["Panen Kopi Melimpah"]
    assert titles(api, quarter="2026Q2", sector="K") == ["Laba Bank Naik pada Kuartal II-2026"]
    denyut("ingest", FIRST / "news.csv")
    assert counts_in(denyut.data) == counted
    api.put("correction", params=id_of(api, "kopi"), json={"kind": "off_topic"})
    assert votes(api) == {"G": (0, 1)}


def test_its_model_file_judges_as_it_was_taught(denyut, tmp_path):
    news = write_jsonl(tmp_path / "one.jsonl", [{"title": "Panen padi Bali naik"}])
    [article] = denyut.records("classify", news, "--model", FIRST / "svm.npz")
    assert (article["kind"], article["sectors"]) == ("down", ["P"])
