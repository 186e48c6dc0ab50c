"""Posting to a service, through this computer's proxy and with its certificates."""

import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ....errors import ServiceError
from ...pretrained.consent import is_on_this_computer

_RETRIES = 6
_BACKOFF_SECONDS = 1.0  # doubled each time, so that the retries outlast a limit per minute
_LONGEST_WAIT_SECONDS = 60
_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 300  # a local server may first have to load its model
_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def post(address: str, path: str, body: str, key: str, retried: set[int]) -> Any:
    """Return the answer to a JSON `body`. It is sent again after a status that is `retried`."""
    import urllib3

    retries = urllib3.Retry(
        _RETRIES,
        connect=2,
        read=0,  # a request whose answer was lost may have been paid for
        other=0,
        allowed_methods=["POST"],
        status_forcelist=retried,
        backoff_factor=_BACKOFF_SECONDS,
        backoff_jitter=_BACKOFF_SECONDS,
        retry_after_max=_LONGEST_WAIT_SECONDS,
        raise_on_status=False,
    )
    headers = {"Content-Type": "application/json"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    proxy = _proxy_for(address)
    try:
        with _pool(address, proxy) as pool:
            return pool.request(
                "POST",
                address + path,
                body=body,
                headers=headers,
                retries=retries,
                redirect=False,
                timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=_ANSWER_SECONDS),
            )
    except urllib3.exceptions.HTTPError as error:
        cause = getattr(error, "reason", error)
    if isinstance(cause, urllib3.exceptions.SSLError):
        remedy = "check its certificate, whose authority the system or SSL_CERT_FILE must hold"
    elif proxy:
        remedy = "check that it runs, and this computer's proxy, which NO_PROXY can bypass"
    else:
        remedy = "check that it runs and can be reached"
    # The error's own text may quote the answer, or the proxy's password.
    raise ServiceError(f"{address} did not answer ({type(cause).__name__}); {remedy}.")


def _proxy_for(address: str) -> str:
    """Return the proxy that the environment or the system names, or "" for a direct connection.

    Nothing for this computer goes through one, as its key may travel unencrypted.
    """
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(address)
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_on_this_computer(address) or proxy_bypass(parts.netloc):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def _pool(address: str, proxy: str) -> Any:
    import urllib3

    context = _certificates() if address.startswith("https:") else None
    if not proxy:
        return urllib3.PoolManager(ssl_context=context)
    parts = urllib3.util.parse_url(proxy)
    if parts.scheme not in ("http", "https"):
        raise ServiceError(
            f"The proxy for {address} is a {parts.scheme} proxy; name an HTTP one in HTTPS_PROXY "
            "or HTTP_PROXY, or the service's host in NO_PROXY."
        )
    return urllib3.ProxyManager(
        parts._replace(auth=None).url,
        proxy_headers=urllib3.make_headers(proxy_basic_auth=parts.auth and unquote(parts.auth)),
        proxy_ssl_context=_certificates() if parts.scheme == "https" else None,
        ssl_context=context,
    )


def _certificates() -> ssl.SSLContext:
    """Return a context that trusts the system's authorities, and those that variables name."""
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for variable in _BUNDLE_VARIABLES:
        if not (path := os.environ.get(variable)):
            continue
        try:
            if Path(path).is_dir():
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(cafile=path)
        except OSError as error:
            raise ServiceError(
                f"No certificates can be read from {path}; correct or unset {variable}."
            ) from error
    return context
