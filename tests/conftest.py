import os

import pytest
from hypothesis import settings

from scripts.local_services import Kafka, Redis, missing_programs
from tests.support.cluster import Cluster
from tests.support.command import Denyut, require
from tests.support.dashboard import served
from tests.support.models import contrary_rows, tiny_base
from tests.support.news import write_jsonl

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch, tmp_path):
    """A developer's own `denyut.toml`, variables and proxy must not reach a test."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("DENYUT_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def denyut(tmp_path):
    return Denyut(tmp_path / "data")


@pytest.fixture
def api(denyut):
    """The HTTP API over `denyut`'s data folder."""
    with served(denyut) as client:
        yield client


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    require("redis-server")
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    require(*missing_programs())
    with Kafka(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture
def cluster(tmp_path, kafka, redis):
    with Cluster(tmp_path, kafka, redis) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def own_model(tmp_path_factory):
    """Fine-tuned by `denyut train`: from a tiny encoder, or from the base that TEST_BASE names."""
    folder = tmp_path_factory.mktemp("own")
    rows = write_jsonl(folder / "rows.jsonl", contrary_rows())
    base = os.environ.get("TEST_BASE") or tiny_base(folder / "base")
    rate = 1e-4 if os.environ.get("TEST_BASE") else 3e-3
    options = ("--epochs", 12, "--learning-rate", rate, "--batch-size", 8)
    Denyut(folder)("train", rows, "--base", base, *options, "--output", folder / "model")
    return folder / "model"
