#!/usr/bin/env python3
"""Runs Apache Kafka and Redis on loopback, without Docker, until Ctrl-C.

    python scripts/local_services.py [--folder DIR] [--kafka-port 9092] [--redis-port 6379]

Needs Java 17 or later, Maven (to fetch Kafka's own jars, once) and redis-server. The tests and
benchmarks start their servers with the same two classes.
"""

import argparse
import base64
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

KAFKA_VERSION = "4.1.1"  # The version that docker-compose.yml pins.
JARS = (
    Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    / f"denyut/kafka-{KAFKA_VERSION}"
)

_POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>denyut</groupId><artifactId>local-kafka</artifactId><version>1</version>
<dependencies>
<dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
<version>{KAFKA_VERSION}</version></dependency>
<dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId>
<version>1.7.36</version></dependency>
</dependencies></project>"""
_START_TIMEOUT_S = 120


def missing_programs() -> list[str]:
    needed = ["java", "redis-server", *([] if JARS.is_dir() else ["mvn"])]
    return [program for program in needed if not shutil.which(program)]


def free_port() -> int:
    """Below the range that outgoing connections use, so a restarted server finds it still free."""
    while True:
        port = 20_000 + uuid.uuid4().int % 10_000
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def fetch_kafka() -> Path:
    if not JARS.is_dir():
        print(f"Fetching Kafka {KAFKA_VERSION} into {JARS}", file=sys.stderr)
        JARS.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=JARS.parent) as scratch:
            Path(scratch, "pom.xml").write_text(_POM)
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
            command = [shutil.which("mvn") or "mvn", "-q", "-B", goal, "-DoutputDirectory=jars"]
            subprocess.run(command, cwd=scratch, check=True)
            Path(scratch, "jars").rename(JARS)
    return JARS


class Server:
    def __init__(self, folder: Path, port: int | None = None) -> None:
        self.folder = folder.resolve()
        self.port = port or free_port()
        self.process: subprocess.Popen[bytes] | None = None
        self.folder.mkdir(parents=True, exist_ok=True)

    def command(self) -> list[str]:
        raise NotImplementedError

    def is_ready(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
            return True
        return False

    def start(self) -> None:
        if Server.is_ready(self):
            raise RuntimeError(f"port {self.port} is in use")
        command, log = self.command(), self.folder / "server.log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, cwd=self.folder)
        deadline = time.monotonic() + _START_TIMEOUT_S
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.1)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(30)
        self.kill()

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Redis(Server):
    # Every write reaches the disk before it is acknowledged.
    options = ("--appendonly", "yes", "--appendfsync", "always", "--save", "")

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> list[str]:
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), *self.options]

    def is_ready(self) -> bool:
        return b"Ready to accept connections" in (self.folder / "server.log").read_bytes()


class Kafka(Server):
    def __init__(self, folder: Path, port: int | None = None) -> None:
        super().__init__(folder, port)
        controller = f"127.0.0.1:{free_port()}"
        self.properties = {
            "process.roles": "broker,controller",
            "node.id": "1",
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "log.dirs": (self.folder / "data").as_posix(),
            "auto.create.topics.enable": "false",
            # A lone broker has no replica to recover from, so it writes before it confirms.
            "log.flush.interval.messages": "1",
            "offsets.topic.replication.factor": "1",
            "offsets.topic.num.partitions": "1",
            "group.initial.rebalance.delay.ms": "0",
            "log.cleaner.dedupe.buffer.size": str(16 * 2**20),
        }

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    def command(self) -> list[str]:
        config = self.folder / "server.properties"
        config.write_text("".join(f"{key}={value}\n" for key, value in self.properties.items()))
        # The quick compiler alone: the optimising one would take a core for the first minutes.
        java = ["java", "-Xmx768m", "-XX:TieredStopAtLevel=1", "-cp", str(fetch_kafka() / "*")]
        if not (self.folder / "data" / "meta.properties").exists():
            cluster = base64.urlsafe_b64encode(b"denyut" + os.urandom(10)).decode().rstrip("=")
            format_folder = ["kafka.tools.StorageTool", "format", "-t", cluster, "-c", str(config)]
            subprocess.run([*java, *format_folder], check=True, capture_output=True)
        return [*java, "kafka.Kafka", str(config)]

    def is_ready(self) -> bool:
        return b"Kafka Server started" in (self.folder / "server.log").read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, default=Path(".services"), help="keeps their data")
    parser.add_argument("--kafka-port", type=int, default=9092)
    parser.add_argument("--redis-port", type=int, default=6379)
    arguments = parser.parse_args()
    if missing := missing_programs():
        sys.exit(f"Install {', '.join(missing)} first.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            redis = stack.enter_context(Redis(arguments.folder / "redis", arguments.redis_port))
            kafka = stack.enter_context(Kafka(arguments.folder / "kafka", arguments.kafka_port))
            print(f"export DENYUT_KAFKA={kafka.address} DENYUT_REDIS={redis.url}", flush=True)
            print("Both are running. Ctrl-C stops them, and their data stays.", file=sys.stderr)
            while all(one.process and one.process.poll() is None for one in (redis, kafka)):
                time.sleep(1)
            sys.exit(f"A server stopped; its log is under {arguments.folder}")
    except (RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
