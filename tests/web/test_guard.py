"""Every request goes to our own loopback server. Only its headers name other hosts."""

import httpx
import pytest

from backtrail.web.server import create_app
from tests.web.serving import serving


def status(site, headers):
    address = f"{site}api/queens/attacks"
    return httpx.post(address, json={"n": 4}, headers=headers, trust_env=False).status_code


@pytest.mark.parametrize("host", ["127.0.0.1:8765", "localhost:9000", "LOCALHOST", "[::1]:8765"])
def test_loopback_names_are_served(site, host):
    assert status(site, {"Host": host}) == 200
    assert status(site, {"Host": host, "Origin": f"http://{host}"}) == 200


@pytest.mark.parametrize(
    "host",
    ["example.com", "localhost.example.com", "127.0.0.1.example.com", "192.0.2.1", "", "a@b"],
)
def test_a_foreign_host_is_refused(site, host):
    assert status(site, {"Host": host}) == 403


@pytest.mark.parametrize("origin", ["http://example.com", "null", "http://127.0.0.1:9999"])
def test_a_foreign_origin_is_refused(site, origin):
    assert status(site, {"Origin": origin}) == 403


def test_a_public_server_answers_to_its_own_names_and_to_addresses():
    with serving(create_app(public_names=["Classroom"])) as site:
        assert status(site, {"Host": "classroom:8765"}) == 200
        assert status(site, {"Host": "192.0.2.1:8765"}) == 200
        assert status(site, {"Host": "example.com"}) == 403


def test_the_page_may_load_nothing_from_elsewhere_and_stand_in_no_frame(site):
    response = httpx.get(site, trust_env=False)
    assert response.headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert """"Content-Security-Policy" content="default-src 'self';""" in response.text
