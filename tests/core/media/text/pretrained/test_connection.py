"""Proxies and certificates. Every server is a mock on this computer, and so is every name."""

import base64
import os
import select
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from mock_service import serving

from shapescope.core import api
from shapescope.core.errors import ServiceError
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.registry import TEXT

HOST = "embeddings.test"
BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


@pytest.fixture(autouse=True)
def private_network(monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: resolve("127.0.0.1", *rest))
    for name in [*os.environ]:
        if name.lower().endswith("_proxy") or name in BUNDLES:
            monkeypatch.delenv(name)


@pytest.fixture
def secure(tmp_path):
    """A service with a certificate of its own, which nothing trusts yet."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=DNS:{HOST}"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(tls) as mock:
        mock.certificate = str(certificate)
        yield mock


class Tunnel(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.seen.append((self.path, dict(self.headers)))
        with socket.create_connection(("127.0.0.1", self.server.target)) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def log_message(self, *_):
        pass


def ask(mock, host=HOST, **key):
    address = mock.address.replace("127.0.0.1", host)
    api.allow_service(address, **key)
    find_extractor(TEXT, f"service:model@{address}").describe(["keel"])
    return address


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
def test_texts_go_through_the_proxy_unless_their_host_is_exempt(variable, monkeypatch):
    with serving() as mock, serving() as proxy:
        monkeypatch.setenv(variable, f"127.0.0.1:{proxy.server_port}")
        address = ask(mock)
        assert set(proxy.requests) == {(f"{address}/embeddings", None)} and not mock.requests
        proxy.requests.clear()
        ask(mock, "localhost")
        monkeypatch.setenv("NO_PROXY", f"other.test,{HOST}")
        ask(mock)
        assert mock.paid.count("keel") == 2 and not proxy.requests


@pytest.mark.parametrize("variable", BUNDLES)
def test_a_certificate_must_be_trusted_and_name_the_host(secure, variable, monkeypatch):
    with pytest.raises(ServiceError, match="certificate"):
        ask(secure)
    monkeypatch.setenv(variable, secure.certificate)
    with pytest.raises(ServiceError, match="certificate"):
        ask(secure, "other.test")
    assert not secure.requests
    ask(secure)
    assert "keel" in secure.paid


def test_a_proxy_gets_its_own_password_but_not_the_key(secure, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "made-up-key")
    monkeypatch.setenv("SSL_CERT_FILE", secure.certificate)
    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.seen, proxy.target = [], secure.server_port
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:p%40ss@127.0.0.1:{proxy.server_port}")
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            ask(secure, key_variable="OWN_KEY")
        finally:
            proxy.shutdown()
    target, headers = proxy.seen[0]
    assert target == f"{HOST}:{secure.server_port}" and "made-up-key" not in str(proxy.seen)
    assert headers["proxy-authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert set(secure.requests) == {("/v1/embeddings", "Bearer made-up-key")}


def test_a_socks_proxy_is_refused_and_not_bypassed(monkeypatch):
    with serving() as mock:
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:secret@127.0.0.1:{mock.server_port}")
        with pytest.raises(ServiceError, match="socks5 proxy") as caught:
            ask(mock)
        assert not mock.requests and "secret" not in str(caught.value)
