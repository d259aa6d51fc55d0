"""Running `denyut` as a user does, shut off from the settings of whoever runs the tests."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

REAL_DATA = Path(__file__).parents[3] / "shared" / "data"
needs_real_data = pytest.mark.skipif(
    not REAL_DATA.is_dir(), reason="real news is not shipped; it is read from ../shared/data"
)

DENYUT = [sys.executable, "-m", "denyut_app"]


def environment(**settings):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DENYUT_") and not name.lower().endswith("_proxy")
    }
    return inherited | {f"DENYUT_{name.upper()}": str(value) for name, value in settings.items()}


class Denyut:
    """`denyut("signals")` runs a command and checks its exit status."""

    def __init__(self, data, **settings):
        self.data = Path(data)
        self.env = environment(data=data, **settings)

    def __call__(self, *arguments, status=0, env=None, timeout=280):
        result = subprocess.run(
            [*DENYUT, *map(str, arguments)],
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert status in (None, result.returncode), (result.returncode, result.stderr)
        return result

    def records(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def start(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        return subprocess.Popen(
            [*DENYUT, *map(str, arguments)], env=self.env | (env or {}), **options
        )


def wait_for(condition, timeout_s=90, what=None):
    """Returns what `condition` returns, once that is true."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.1)
    return result


def require(*programs):
    """Skips a test on a machine that lacks a program, unless .ci/run says that none may be."""
    if missing := [program for program in programs if not shutil.which(program)]:
        give_up = pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip
        give_up(f"needs {', '.join(missing)}, which is not installed")
