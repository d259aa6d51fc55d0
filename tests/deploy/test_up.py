"""deploy/up.py, with a stand-in for Docker that notes what it is asked."""

import re
import stat
import subprocess
import sys

import pytest

from deploy.up import PASSWORDS
from tests.deploy.project import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")

DOCKER = """#!/bin/sh
echo "$*" >> "$CALLS"
case "$*" in
    *version*) echo "$VERSION" ;;
    *port*) echo 127.0.0.1:3456 ;;
    *) test -s .env && exit "$STATUS" ;;
esac
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "with a space")


@pytest.fixture
def up(tmp_path, project):
    def run(*options, program="docker", version="2.40.0", status=0):
        (tmp_path / program).write_text(DOCKER)
        (tmp_path / program).chmod(0o755)
        calls = tmp_path / "calls"
        calls.write_text("")
        result = subprocess.run(
            # -S leaves it the standard library alone.
            [sys.executable, "-S", project.folder / "deploy/up.py", *options],
            env={"PATH": tmp_path, "CALLS": calls, "VERSION": version, "STATUS": str(status)},
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in result.stderr
        return result, calls.read_text().splitlines()

    return run


def test_it_writes_private_passwords_starts_the_stack_and_names_its_pages(up, project):
    result, calls = up("--scale", "classifier=3")

    values = project.values()
    assert result.returncode == 0
    assert "compose up --build --wait --scale classifier=3" in calls
    assert result.stdout.count("is at http://127.0.0.1:3456") == 2
    assert stat.S_IMODE(project.env_file.stat().st_mode) == 0o600
    assert tuple(values) == PASSWORDS
    assert len(set(values.values())) == len(PASSWORDS)
    for password in values.values():
        assert re.fullmatch("[0-9a-f]{48}", password)
        assert password not in result.stdout + result.stderr


def test_a_second_run_changes_nothing(up, project):
    up()
    first = project.env_file.read_bytes()

    result, _ = up()

    assert result.returncode == 0
    assert project.env_file.read_bytes() == first


@pytest.mark.parametrize(
    "own",
    [
        b"REDIS_PASSWORD=mine",
        b"\xef\xbb\xbfREDIS_PASSWORD=mine\r\nGRAFANA_PASSWORD=\r\n",
        b"# GRAFANA_PASSWORD=old\nexport REDIS_PASSWORD = 'mine'\n",
    ],
)
def test_a_users_own_file_gains_only_what_it_lacks(up, project, own):
    project.env_file.write_bytes(own)
    project.env_file.chmod(0o644)

    up()

    *kept, grafana, web = project.env_file.read_bytes().splitlines()
    assert kept == own.splitlines()
    assert grafana.startswith(b"GRAFANA_PASSWORD=")
    assert web.startswith(b"DENYUT_WEB_TOKEN=")
    assert stat.S_IMODE(project.env_file.stat().st_mode) == 0o600


def test_a_file_in_utf_16_is_left_as_it_is(up, project):
    project.env_file.write_text("CLEANERS=2", encoding="utf-16")

    result, _ = up()

    assert result.returncode == 1
    assert "UTF-8" in result.stderr
    assert project.env_file.read_text("utf-16") == "CLEANERS=2"


def test_a_failed_start_is_not_announced_as_running(up):
    result, _ = up(status=17)

    assert (result.returncode, result.stdout) == (1, "")
    assert "did not start" in result.stderr


def test_compose_may_be_a_program_of_its_own(up):
    _, calls = up(program="docker-compose")

    assert "up --build --wait" in calls


@pytest.mark.parametrize(("program", "version"), [("docker-compose", "1.29.2"), ("other", "2.0")])
def test_without_a_recent_compose_it_says_so_and_writes_nothing(up, project, program, version):
    result, _ = up(program=program, version=version)

    assert result.returncode == 1
    assert "Compose 2 or later" in result.stderr
    assert not project.env_file.exists()
