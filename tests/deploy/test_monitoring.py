"""The dashboards' JSON and Prometheus's files, with nothing running."""

import itertools
import json
import re
import subprocess
import warnings

import pytest
from prometheus_client.metrics import MetricWrapperBase

from denyut import metrics
from tests.deploy.project import ROOT, dashboards, panels, read_yaml
from tests.support.command import require

with warnings.catch_warnings():
    # The SDK prefers a newer dashboard format, which the pinned Grafana does not load by default.
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="grafana_foundation_sdk")
    from grafana_foundation_sdk.cog.encoder import JSONEncoder
    from grafana_foundation_sdk.cog.plugins import register_default_plugins
    from grafana_foundation_sdk.models.dashboard import Dashboard

    from deploy.grafana.build_dashboards import FOLDER, render

RULES = [
    rule["alert"]
    for group in read_yaml("deploy/prometheus/rules.yml")["groups"]
    for rule in group["rules"]
]
each_dashboard = pytest.mark.parametrize(
    "dashboard", dashboards().values(), ids=lambda dashboard: dashboard["title"]
)


def test_the_committed_dashboards_are_what_the_script_writes():
    committed = {path.name: path.read_text("utf-8") for path in FOLDER.iterdir()}

    assert committed == render(), "run make generate"
    assert [one["title"] for one in dashboards().values()] == ["GDP signal", "Pipeline health"]


@each_dashboard
def test_grafanas_models_know_every_field(dashboard):
    """They are generated from its schema, and drop a field that is not in it."""
    register_default_plugins()

    assert json.loads(JSONEncoder().encode(Dashboard.from_json(dashboard))) == dashboard


@each_dashboard
def test_panels_fit_the_grid_without_overlapping(dashboard):
    cells = [
        cell
        for at in (panel["gridPos"] for panel in dashboard["panels"])
        for cell in itertools.product(
            range(at["x"], at["x"] + at["w"]), range(at["y"], at["y"] + at["h"])
        )
    ]

    assert len(cells) == len(set(cells))
    assert max(x for x, _ in cells) == 23


@each_dashboard
def test_panels_are_explained_and_ask_the_provisioned_data_source(dashboard):
    [source] = read_yaml("deploy/grafana/provisioning/datasources/prometheus.yml")["datasources"]
    variables = {variable["name"] for variable in dashboard["templating"]["list"]}

    for panel in panels(dashboard):
        targets = panel["targets"]
        assert panel["description"]
        assert panel["type"] == "table" or panel["fieldConfig"]["defaults"]["unit"]
        assert len({target["refId"] for target in targets}) == len(targets) > 0
        for target in targets:
            assert target["datasource"] == {"type": source["type"], "uid": source["uid"]}
            assert set(re.findall(r"\$(?!__)(\w+)", target["expr"])) <= variables
            assert "vector(" not in target["expr"], "no data must not pass for zero"
            assert not re.search(r"(?<!max by \(stage\) \()denyut_lag", target["expr"])


@each_dashboard
def test_overrides_name_a_line_or_column_of_their_panel(dashboard):
    for panel in panels(dashboard):
        names = {target.get("legendFormat") for target in panel["targets"]}
        for step in panel.get("transformations", ()):
            names |= set(step["options"].get("renameByName", {}).values())
        matchers = [override["matcher"] for override in panel["fieldConfig"]["overrides"]]

        assert {one["options"] for one in matchers if one["id"] == "byName"} <= names


@pytest.mark.parametrize(
    "command",
    ["check config deploy/prometheus/prometheus.yml", "test rules tests/deploy/rules_cases.yml"],
)
def test_promtool_passes(command):
    require("promtool")

    result = subprocess.run(
        ["promtool", *command.split()], cwd=ROOT, capture_output=True, text=True
    )

    assert result.returncode == 0, result.stdout + result.stderr


def test_every_rule_has_a_firing_and_a_silent_case():
    cases = {
        (check["alertname"], "exp_alerts" in check)
        for test in read_yaml("tests/deploy/rules_cases.yml")["tests"]
        for check in test["alert_rule_test"]
    }

    assert cases == set(itertools.product(RULES, (True, False)))


def test_every_metric_and_rule_is_documented():
    page = (ROOT / "docs/monitoring.md").read_text("utf-8")
    exported = [one for one in vars(metrics).values() if isinstance(one, MetricWrapperBase)]
    names = [*RULES, *(one.describe()[0].name for one in exported)]

    assert [name for name in names if not re.search(f"`{name}(_total)?`", page)] == []
