"""What `docker compose config` makes of the files. It needs no Docker engine."""

import re
from pathlib import Path

import pytest

from denyut.health import DEFAULT_PORTS
from denyut.settings import Settings
from deploy.up import PASSWORDS
from scripts.local_services import KAFKA_VERSION
from tests.deploy.project import ROOT, SCALABLE, SERVICES, Project, dashboards, read_yaml

DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()


@pytest.fixture(scope="module", params=[Project.set_up, Project.set_up_with_gpu])
def services(request, tmp_path_factory):
    return request.param(Project(tmp_path_factory.mktemp("project"))).services()


def mounts(service, kind):
    return {one["target"]: one["source"] for one in service["volumes"] if one["type"] == kind}


def test_images_are_pinned_and_kafka_is_the_tested_version(services):
    images = [service["image"] for service in services.values() if "build" not in service]
    images += re.findall(r"^FROM (?!base\b)(\S+)", DOCKERFILE, re.MULTILINE)

    assert len(images) == 5
    assert [image for image in images if not re.search(r":v?\d+\.\d+\.\d+", image)] == []
    assert services["kafka"]["image"] == f"apache/kafka:{KAFKA_VERSION}"


def test_ports_are_published_on_loopback_only(services):
    published = {
        (name, port.get("host_ip"))
        for name, one in services.items()
        for port in one.get("ports", ())
    }

    assert published == {
        (name, "127.0.0.1") for name in ("kafka", "redis", "web", "prometheus", "grafana")
    }


def test_servers_restart_are_checked_rotate_logs_and_have_time_to_stop(services):
    for name, service in services.items():
        assert {"max-size", "max-file"} <= service["logging"]["options"].keys(), name
        if name != "topics":
            assert service["restart"] == "unless-stopped", name
            assert service["healthcheck"]["test"], name
            assert int(service["stop_grace_period"].removesuffix("s")) > 15, name


def test_services_wait_for_the_topics_which_kafka_never_creates_itself(services):
    assert services["kafka"]["environment"]["KAFKA_AUTO_CREATE_TOPICS_ENABLE"] == "false"
    assert services["topics"]["depends_on"]["kafka"]["condition"] == "service_healthy"
    assert services["topics"]["restart"] == "no"
    for name in SERVICES:
        waits = {on: how["condition"] for on, how in services[name]["depends_on"].items()}
        assert waits == {"topics": "service_completed_successfully", "redis": "service_healthy"}


def test_all_state_is_on_named_volumes(services):
    redis = services["redis"]["command"]
    flags = dict(flag.split("=") for flag in services["prometheus"]["command"])
    folders = {
        "kafka": services["kafka"]["environment"]["KAFKA_LOG_DIRS"],
        "redis": redis[redis.index("--dir") + 1],
        "archiver": services["archiver"]["environment"]["DENYUT_DATA"],
        "prometheus": flags["--storage.tsdb.path"],
        "grafana": "/var/lib/grafana",
    }

    for name, folder in folders.items():
        assert folder in mounts(services[name], "volume"), name


def test_mounted_folders_exist_and_are_read_only(services):
    for service in services.values():
        for volume in service["volumes"]:
            if volume["type"] == "bind":
                assert Path(volume["source"]).is_dir()
                assert volume["read_only"]


def test_the_image_runs_as_the_owner_of_the_archives_folder(services):
    [user] = re.findall(r"^USER (\d+)", DOCKERFILE, re.MULTILINE)
    [name] = re.findall(rf"useradd --uid {user} .* (\w+) \\", DOCKERFILE)
    folder = services["archiver"]["environment"]["DENYUT_DATA"]

    assert user != "0"
    assert f"install -d -o {name} -g {name} {folder}\n" in DOCKERFILE
    assert [name for name in services if "user" in services[name]] == []


def test_the_build_context_is_just_what_the_image_copies():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    patterns = [line for line in lines if not line.startswith("#")]
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.MULTILINE)

    assert patterns[0] == "*"
    assert {line[1:] for line in patterns if line[0] == "!"} == set(" ".join(copies).split())


def test_prometheus_reaches_every_replica_on_its_default_port(services):
    jobs = read_yaml("deploy/prometheus/prometheus.yml")["scrape_configs"]

    assert [job["job_name"] for job in jobs] == list(SERVICES)
    for name, job in zip(SERVICES, jobs, strict=True):
        service, port = services[name], DEFAULT_PORTS[name]
        assert service["environment"]["DENYUT_METRICS_HOST"] == "0.0.0.0"
        assert service["environment"]["DENYUT_METRICS_PORT"] == str(port)
        if name in SCALABLE:
            [found] = job["dns_sd_configs"]
            assert (found["names"], found["type"], found["port"]) == ([name], "A", port)
            assert "container_name" not in service
        else:
            assert job["static_configs"] == [{"targets": [f"{name}:{port}"]}]


def test_grafana_is_given_the_dashboards_and_their_data_source(services):
    grafana = services["grafana"]
    folders = {target: Path(source) for target, source in mounts(grafana, "bind").items()}
    [provider] = read_yaml("deploy/grafana/provisioning/dashboards/denyut.yml")["providers"]
    [source] = read_yaml("deploy/grafana/provisioning/datasources/prometheus.yml")["datasources"]
    home = Path(grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])

    assert (folders["/etc/grafana/provisioning/dashboards"] / "denyut.yml").is_file()
    assert (folders["/etc/grafana/provisioning/datasources"] / "prometheus.yml").is_file()
    assert {path.name for path in folders[provider["options"]["path"]].iterdir()} == {*dashboards()}
    assert (folders[home.parent.as_posix()] / home.name).is_file()
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"


def test_every_variable_is_a_real_setting(services):
    known = {f"DENYUT_{field.upper()}" for field in Settings.model_fields}
    given = {name for one in services.values() for name in one.get("environment", ())}

    assert {name for name in given if name.startswith("DENYUT_")} - known == set()


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(tmp_path, missing):
    project = Project(tmp_path)
    project.env_file.write_text("".join(f"{name}=x\n" for name in PASSWORDS if name != missing))

    result = project.compose("config")

    assert result.returncode != 0
    assert missing in result.stderr
    assert "python deploy/up.py" in result.stderr


def test_a_password_reaches_only_those_who_need_it(tmp_path):
    project = Project(tmp_path).set_up()
    services, values = project.services(), project.values()

    def holders(password):
        return {name for name, service in services.items() if values[password] in str(service)}

    assert holders("GRAFANA_PASSWORD") == {"grafana"}
    assert holders("DENYUT_WEB_TOKEN") == {"web"}
    assert holders("REDIS_PASSWORD") == {"redis", "topics", "web", *SERVICES}


def test_settings_ports_and_workers_come_from_the_env_file(tmp_path):
    passed = {
        "DENYUT_NOTIFY": "json://127.0.0.1:1/a json://127.0.0.1:1/b",
        "DENYUT_MODEL": "mine.npz",
        "DENYUT_CONTACT": "ops@contoh.test",
        "DENYUT_SOURCES": "sources.toml",
        "HTTPS_PROXY": "http://proxy.contoh.test:3128",
        "no_proxy": "contoh.test",
    }
    project = Project(tmp_path)

    services = project.set_up(
        **passed, KAFKA_PORT=29092, CLEANERS=2, CLASSIFIERS=3, AGGREGATORS=4
    ).services()

    for name in SERVICES:
        assert passed.items() <= services[name]["environment"].items()
    assert [services[name]["deploy"]["replicas"] for name in SCALABLE] == [2, 3, 4]
    assert services["kafka"]["ports"][0]["published"] == "29092"
    assert "127.0.0.1:29092" in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]


def test_the_gpu_override_gives_the_classifier_a_device_and_cuda_and_nothing_else(tmp_path):
    project = Project(tmp_path)
    plain = project.set_up().services()

    with_gpu = project.set_up_with_gpu(**project.values()).services()

    [device] = with_gpu["classifier"]["deploy"]["resources"].pop("reservations")["devices"]
    assert (device["driver"], device["capabilities"]) == ("nvidia", ["gpu"])
    gpu_args, plain_args = (one["classifier"]["build"].pop("args", {}) for one in (with_gpu, plain))
    assert gpu_args == plain_args | {"GPU": "1"}
    assert with_gpu == plain
