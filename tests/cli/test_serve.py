import re
import signal
import socket
import subprocess
import sys
import threading
import webbrowser

import httpx
import pytest

from backtrail.web import server
from tests.support import BACKTRAIL


@pytest.fixture
def no_serving(monkeypatch):
    monkeypatch.setattr(server.Server, "run", lambda self, sockets: None)
    monkeypatch.setattr(server, "warm_up", lambda: None)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_page_is_served_until_ctrl_c_even_during_the_first_compile(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    command = [*BACKTRAIL, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", run.stdout.readline())[0]
            assert "<title>Backtrail" in httpx.get(address, timeout=60, trust_env=False).text
            run.send_signal(signal.SIGINT)
            assert run.communicate(timeout=60)[1] == "Interrupted.\n"
            assert run.returncode == 130
        finally:
            run.kill()


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", "--port", port, "--no-browser")
    assert result.exit_code == 2
    assert f"Port {port} is in use" in result.stderr


def test_the_browser_opens_the_printed_address(cli, monkeypatch, no_serving):
    addresses, opened = [], threading.Event()
    monkeypatch.setattr(webbrowser, "open", lambda url: (addresses.append(url), opened.set()))
    result = cli("serve", "--port", 0)
    assert opened.wait(60)
    assert addresses[0] in result.stdout
    assert result.stderr == ""


def test_a_server_open_to_a_network_warns(cli, monkeypatch, no_serving):
    monkeypatch.setattr(server, "is_private", lambda listener: False)
    assert "no login" in cli("serve", "--port", 0, "--no-browser").stderr
