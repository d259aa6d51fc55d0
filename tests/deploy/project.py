"""The deployment's files, and what Compose makes of them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import yaml

from deploy.up import add_passwords, find_compose
from tests.support.command import environment, require

ROOT = Path(__file__).parents[2]
SERVICES = ("scraper", "cleaner", "classifier", "aggregator", "archiver")
SCALABLE = ("cleaner", "classifier", "aggregator")


def read_yaml(name):
    return yaml.safe_load((ROOT / name).read_text("utf-8"))


def dashboards():
    files = sorted((ROOT / "deploy/grafana/dashboards").glob("*.json"))
    return {path.name: json.loads(path.read_text("utf-8")) for path in files}


def panels(dashboard):
    return [panel for panel in dashboard["panels"] if panel["type"] != "row"]


def plain_environment():
    """Without anything that Compose would prefer to .env."""
    ours = (
        "COMPOSE_",
        "REDIS_",
        "GRAFANA_",
        "KAFKA_",
        "PROMETHEUS_",
        "WEB_",
        *map(str.upper, SCALABLE),
    )
    return {name: value for name, value in environment().items() if not name.startswith(ours)}


class Project:
    """A copy of the deployment, which has none of a developer's own .env or deploy/local."""

    def __init__(self, folder):
        self.folder, self.env_file = folder, folder / ".env"
        ignored = shutil.ignore_patterns("local", "__pycache__")
        shutil.copytree(ROOT / "deploy", folder / "deploy", ignore=ignored)
        shutil.copy(ROOT / "docker-compose.yml", folder)
        self.local = folder / "deploy" / "local"
        self.local.mkdir()

    def set_up(self, **settings):
        self.env_file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        add_passwords(self.env_file)
        return self

    def values(self):
        return dict(line.split("=", 1) for line in self.env_file.read_text().splitlines())

    def compose(self, *arguments):
        if not (command := find_compose()):
            require("Docker Compose 2 or later")
        return subprocess.run(
            [*command, *arguments],
            cwd=self.folder,
            env=plain_environment(),
            capture_output=True,
            text=True,
        )

    def services(self):
        result = self.compose("config", "--format", "json")
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads(result.stdout)["services"]

    def set_up_with_gpu(self, **settings):
        files = f"docker-compose.yml{os.pathsep}deploy/compose.gpu.yml"
        return self.set_up(COMPOSE_FILE=files, **settings)
