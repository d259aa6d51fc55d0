#!/usr/bin/env python3
"""Starts Denyut with Docker Compose. The first run writes new passwords to .env.

Other options go to `docker compose up`, such as --scale classifier=3.
"""

import argparse
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSWORDS = ("REDIS_PASSWORD", "GRAFANA_PASSWORD", "DENYUT_WEB_TOKEN")


def find_compose() -> list[str]:
    """The command that runs Compose 2 or later; empty if there is none."""
    for name, *rest in (("docker", "compose"), ("docker-compose",)):
        if program := shutil.which(name):
            asked = subprocess.run([program, *rest, "version", "--short"], capture_output=True)
            if asked.returncode == 0 and not asked.stdout.startswith(b"1."):
                return [program, *rest]
    return []


def add_passwords(path: Path) -> list[str]:
    """Appends the passwords that the file lacks, and returns their names."""
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        path.chmod(0o600)
        file.seek(0)
        text = file.read().decode("utf-8-sig")
        missing = [name for name in PASSWORDS if not _is_set(name, text)]
        if missing and text and not text.endswith("\n"):
            file.write(b"\n")
        for name in missing:
            # Hexadecimal, so that it needs no quoting in .env or in a URL.
            file.write(f"{name}={secrets.token_hex(24)}\n".encode())
    return missing


def _is_set(name: str, text: str) -> bool:
    values = re.findall(rf"^[ \t]*(?:export[ \t]+)?{name}[ \t]*[=:](.*)", text, re.MULTILINE)
    return bool(values) and values[-1].strip() not in ("", '""', "''")


def main() -> None:
    _, options = argparse.ArgumentParser(description=__doc__).parse_known_args()
    if not (compose := find_compose()):
        sys.exit("Install Docker, with Compose 2 or later, first.")
    env_file = ROOT / ".env"
    try:
        if added := add_passwords(env_file):
            print(f"Wrote {', '.join(added)} to {env_file}", file=sys.stderr)
    except UnicodeError:
        sys.exit(f"Save {env_file} as UTF-8: Compose reads nothing else.")
    except OSError as error:
        sys.exit(f"{env_file}: {error.strerror}")

    if subprocess.run([*compose, "up", "--build", "--wait", *options], cwd=ROOT).returncode:
        sys.exit("Denyut did not start. If Docker is running, `docker compose logs` says why.")
    for name, service, login in (
        ("The dashboard", ("web", "8750"), "with the DENYUT_WEB_TOKEN"),
        ("Grafana", ("grafana", "3000"), "as admin, with the GRAFANA_PASSWORD"),
    ):
        found = subprocess.run([*compose, "port", *service], cwd=ROOT, capture_output=True)
        if address := found.stdout.decode().strip():
            print(f"{name} is at http://{address}. Log in {login} in {env_file}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
