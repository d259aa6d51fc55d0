"""The Compose file's containers as processes on loopback. Only addresses and paths are swapped."""

import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import httpx

from scripts.local_services import fetch_kafka, free_port
from tests.deploy.project import SERVICES, plain_environment, read_yaml
from tests.support.command import wait_for


class Container:
    def __init__(self, stack, name):
        self.name, self.service = name, stack.services[name]
        self.folder = stack.folder / f"{name}-{len(stack.containers)}"
        self.folder.mkdir()
        self.log = self.folder / "log"
        self.process = None

        self.swaps = {"0.0.0.0": "127.0.0.1", "kafka:": "127.0.0.1:", "@redis:": "@127.0.0.1:"}
        self.swaps |= {port: str(swapped) for port, swapped in stack.ports.items()}
        for volume in self.service["volumes"]:
            self.swaps[volume["target"]] = volume["source"]
            if volume["type"] == "volume":
                self.swaps[volume["target"]] = str(stack.folder / "volumes" / volume["source"])
                Path(self.swaps[volume["target"]]).mkdir(parents=True, exist_ok=True)
        self.swaps.setdefault("/data", str(self.folder))
        declared = self.service.get("environment", {})
        if port := declared.get("DENYUT_METRICS_PORT"):
            self.swaps[port] = str(free_port())
            self.address = f"127.0.0.1:{self.swaps[port]}"

        self.env = plain_environment() | {
            name: self.swap(value) for name, value in declared.items() if value is not None
        }
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{self.env['PATH']}"
        self.cwd = self.swap(self.service.get("working_dir", "/data"))

    def swap(self, text):
        """Only whole words, since a password may hold a port's digits."""
        pattern = "|".join(
            rf"(?<!\w){re.escape(part)}\b" if part[0] != "@" else part for part in self.swaps
        )
        return re.sub(pattern, lambda found: self.swaps[found[0]], text)

    def command(self):
        return [self.swap(part) for part in self.service["command"]]

    def run(self, *command, **env):
        """As `docker compose exec` would."""
        return subprocess.run(
            command, env=self.env | env, cwd=self.cwd, capture_output=True, text=True, timeout=60
        )

    def start(self, command):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.cwd, stdout=log, stderr=log
            )
        return self

    def is_healthy(self, **env):
        form, *command = self.service["healthcheck"]["test"]
        assert form == "CMD"
        return self.run(*map(self.swap, command), **env).returncode == 0

    def wait_until(self, condition, what):
        def holds():
            assert self.process.poll() is None, self.log.read_text()
            return condition() or time.sleep(0.2)

        wait_for(holds, what=f"{what}; see {self.log}")

    def wait_until_healthy(self):
        self.wait_until(self.is_healthy, f"the {self.name} to be healthy")

    def wait_for_log(self, words):
        self.wait_until(lambda: words in self.log.read_text(), repr(words))

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Stack:
    def __init__(self, project):
        self.folder, self.services = project.folder, project.services()
        self.ports = {
            port: free_port() for port in ("19092", "9092", "9093", "6379", "9090", "8750")
        }
        self.containers = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for container in self.containers:
            container.kill()

    def __getitem__(self, name):
        return next(container for container in self.containers if container.name == name)

    def create(self, name):
        self.containers.append(Container(self, name))
        return self.containers[-1]

    def workers(self):
        return [container for container in self.containers if container.name in SERVICES]

    def start(self, name):
        container = self.create(name)
        command = container.command()
        if name == "prometheus":
            command.insert(0, "prometheus")  # Its image's entry point.
        # Listening on loopback is what stands in for the container's private network.
        command += {
            "redis": ["--bind", "127.0.0.1", "--port", str(self.ports["6379"])],
            "prometheus": [f"--web.listen-address=127.0.0.1:{self.ports['9090']}"],
        }.get(name, [])
        if name == "scraper":
            sources = Path(container.cwd, container.env["DENYUT_SOURCES"]).read_text()
            assert set(re.findall(r"://([^:/]+)", sources)) == {"127.0.0.1"}
            assert "detik" not in sources, "the built-in sources must stay off"
        return container.start(command)

    def start_kafka(self):
        """The image's own class turns the variables into properties and formats the storage."""
        kafka = self.create("kafka")
        heap = kafka.env["KAFKA_HEAP_OPTS"].split()
        java = ["java", *heap, "-XX:TieredStopAtLevel=1", "-cp", str(fetch_kafka() / "*")]
        empty, config = kafka.folder / "empty", kafka.folder
        empty.mkdir()
        set_up = ["kafka.docker.KafkaDockerWrapper", "setup", "-D", empty, "-M", empty]
        result = kafka.run(*java, *set_up, "-F", config)
        assert result.returncode == 0, result.stdout + result.stderr
        return kafka.start([*java, "kafka.Kafka", config / "server.properties"])

    def start_prometheus(self):
        """With loopback targets in place of Docker's names, and a quicker scrape."""
        config, targets = read_yaml("deploy/prometheus/prometheus.yml"), defaultdict(list)
        for worker in self.workers():
            targets[worker.name].append(worker.address)
        for job in config["scrape_configs"]:
            job.pop("dns_sd_configs", None)
            job["static_configs"] = [{"targets": targets[job["job_name"]]}]
        config["global"] |= {"scrape_interval": "1s", "evaluation_interval": "1s"}
        (self.folder / "deploy/prometheus/prometheus.yml").write_text(json.dumps(config))
        return self.start("prometheus")

    def ask(self, path, **parameters):
        url = f"http://127.0.0.1:{self.ports['9090']}/api/v1/{path}"
        answer = httpx.get(url, params=parameters, trust_env=False)
        assert answer.status_code == 200, (parameters, answer.text)
        return answer.json()["data"]

    def query(self, expr):
        return self.ask("query", query=expr)["result"]

    def value(self, expr):
        with suppress(IndexError):
            return float(self.query(expr)[0]["value"][1])
        return None
