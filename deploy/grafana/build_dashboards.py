"""Writes dashboards/*.json, which Grafana loads. `make generate` runs it."""

import json
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.grafana.gdp_signal import gdp_signal
from deploy.grafana.pipeline_health import pipeline_health

FOLDER = Path(__file__).with_name("dashboards")


def render() -> dict[str, str]:
    """The text of each file, by its name."""
    files = {}
    for name, builder in (("gdp-signal", gdp_signal()), ("pipeline-health", pipeline_health())):
        content: dict[str, Any] = json.loads(JSONEncoder().encode(builder.build()))
        for at, panel in enumerate(content["panels"], 1):
            panel["id"] = at
        files[f"{name}.json"] = json.dumps(content, indent=2, sort_keys=True) + "\n"
    return files


if __name__ == "__main__":
    for file_name, text in render().items():
        (FOLDER / file_name).write_text(text, encoding="utf-8", newline="\n")
