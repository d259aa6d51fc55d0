import httpx
import pytest

from tests.support.dashboard import served

TOKEN = "a-secret-of-some-length"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.test", "Origin": "http://rebound.test", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_another_website_can_neither_read_nor_change(shelf_api, headers):
    read = shelf_api.get("articles", headers=headers)
    changed = shelf_api.post("aliases", json={"alias": "Abc", "region": "18"}, headers=headers)

    assert (read.status_code, changed.status_code) == (403, 403)
    assert "access-control-allow-origin" not in read.headers
    assert shelf_api.get("aliases").json() == {}


def test_the_page_runs_only_its_own_scripts_and_cannot_be_framed(shelf_api):
    policy = shelf_api.get(shelf_api.base_url.join("/")).headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy


@pytest.mark.parametrize("states_length", [True, False])
def test_too_large_a_request_is_refused(shelf_api, states_length):
    body = b" " * (2**20 + 1)
    answer = shelf_api.post("articles", content=body if states_length else iter([body]))
    assert (answer.status_code, answer.json()["detail"]) == (413, "larger than the limit of 1 MB")


@pytest.mark.parametrize("token", ["", "short"])
def test_beyond_loopback_it_does_not_start_without_a_good_token(denyut, token):
    result = denyut("serve", "--host", "0.0.0.0", env={"DENYUT_WEB_TOKEN": token}, status=1)
    assert "DENYUT_WEB_TOKEN" in result.stderr


def test_with_a_token_every_call_needs_it_or_its_cookie(denyut):
    with served(denyut, env={"DENYUT_WEB_TOKEN": TOKEN}) as api:
        paths = api.get(api.base_url.join("/openapi.json")).json()["paths"]
        unguarded = [
            path
            for path, methods in paths.items()
            for method in methods
            if api.request(method, api.base_url.join(path)).status_code != 401
        ]
        assert unguarded == ["/api/session"]
        assert api.get("status", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert api.get("status", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200

        assert api.post("session", json={"token": "wrong"}).status_code == 401
        cookie = api.post("session", json={"token": TOKEN}).headers["set-cookie"]
        assert api.get("status").status_code == 200
        assert TOKEN not in cookie
        assert httpx.get(api.base_url.join("status")).status_code == 401


def test_a_port_that_is_taken_is_named(denyut, shelf_api):
    port = shelf_api.base_url.port
    assert f"127.0.0.1:{port}" in denyut("serve", "--port", port, status=1).stderr
