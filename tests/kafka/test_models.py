import json
import shutil

from prometheus_client.parser import text_string_to_metric_families

from denyut.kafka import topics
from tests.support.command import Denyut, wait_for
from tests.support.models import POISON, contrary_rows, copy_that_fails_on_poison
from tests.support.news import counts_in, write_jsonl


def samples(worker, name):
    families = text_string_to_metric_families(worker.get("/metrics").text)
    return [one for family in families for one in family.samples if one.name == name]


def test_a_users_model_is_served_breaks_in_mid_stream_and_is_caught_up_with(
    cluster, own_model, tmp_path
):
    model = copy_that_fails_on_poison(own_model, tmp_path / "model")
    name = json.loads((model / "model.json").read_text())["name"]
    poisoned = {"title": f"Kredit bank Aceh naik, pegawai {POISON}", "date": "2025-06-01"}
    first, second, third = contrary_rows()[:20], [poisoned], contrary_rows()[20:]

    def feed(rows):
        cluster.denyut("ingest", write_jsonl(tmp_path / "rows.jsonl", rows))
        cluster.drain()
        records = [json.loads(record.value) for record in cluster.read(topics.CLASSIFIED)]
        by_title = {record["title"]: record for record in records}
        return [by_title[row["title"]] for row in rows]

    worker = cluster.start("classifier", model=model)
    cluster.start_stages(("cleaner", "aggregator", "archiver"))
    assert [(one["model"], one["kind"]) for one in feed(first)] == [
        (name, row["kind"]) for row in first
    ]
    assert samples(worker, "denyut_model_fallbacks_total")[0].value == 0

    (model / "weights.bin").rename(tmp_path / "weights.bin")  # So that it cannot be loaded again.
    stood_in = feed(second) + feed(third)
    assert {one["model"].partition("-")[0] for one in stood_in} == {"svm+fallback"}
    assert samples(worker, "denyut_model_fallbacks_total")[0].value == 21
    assert [one.labels["model"] for one in samples(worker, "denyut_model_in_use")] == [
        stood_in[0]["model"]
    ]
    assert cluster.denyut.records("dead", "list") == []

    # What is owed must outlive the worker.
    cluster.kill(worker)
    shutil.copytree(own_model, model, dirs_exist_ok=True)
    cluster.start("classifier", model=model).wait_for_log("Judged again")
    calm = Denyut(tmp_path / "calm", model=own_model)
    calm("ingest", write_jsonl(tmp_path / "rows.jsonl", first + second + third))
    expected = counts_in(calm.data)
    wait_for(lambda: cluster.counts() == counts_in(cluster.denyut.data) == expected)
