import json

import jsonschema

from denyut.kafka.topics import CORRECTIONS
from denyut.schemas import schema_text
from tests.support.command import Denyut, wait_for
from tests.support.dashboard import id_of, served, votes
from tests.support.news import counts_in


def test_corrections_reach_redis_and_the_archive_and_survive_the_loss_of_both(cluster, tmp_path):
    def votes_in_redis():
        return {(cell.sector, cell.kind) for cell in cluster.counts() if cell.sector}

    cluster.start_stages()
    with served(cluster.denyut) as api:
        for thing in ("Mobil", "Motor"):
            api.post("articles", json={"title": f"Penjualan {thing} Naik", "day": "2026-05-10"})
        cluster.drain()
        for thing, sector in (("mobil", "C13"), ("motor", "H")):
            verdict = {"kind": "down", "subsectors": [sector]}
            assert api.put("correction", params=id_of(api, thing), json=verdict).is_success
        api.delete("correction", params=id_of(api, "motor"))
        wait_for(lambda: votes(api) == {"C": (0, 1), "G": (1, 0)})
    wait_for(lambda: votes_in_redis() == {("C", "down"), ("G", "up")})
    expected = cluster.counts()
    for record in cluster.read(CORRECTIONS):
        jsonschema.validate(json.loads(record.value), json.loads(schema_text(CORRECTIONS)))

    cluster.empty_redis()
    wait_for(lambda: cluster.counts() == expected)
    anew = Denyut(tmp_path / "anew")
    cluster.denyut("rebuild", "--archive", "--data", anew.data)
    assert counts_in(anew.data) == expected
    assert [one["is_corrected"] for one in anew.records("articles", "--search", "mobil")] == [True]
