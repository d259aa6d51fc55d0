"""Generated requests, valid and not, from the API's own OpenAPI description."""

import subprocess
import sys

from tests.support.dashboard import known_news, offline, served, store


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(denyut, tmp_path):
    store(denyut, known_news())
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    with served(denyut, env=offline(tmp_path) | {"DENYUT_MODEL": "svm"}) as api:
        result = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", "--checks", checks),
                *("--seed", "1", "--max-examples", "20", "--phases", "examples,coverage,fuzzing"),
                *("--exclude-path", "/api/events"),  # It never ends.
                str(api.base_url.join("/openapi.json")),
            ],
            capture_output=True,
            text=True,
        )

    assert result.returncode == 0, result.stdout + result.stderr
    assert " passed" in result.stdout
