"""The addresses to which the user lets texts be sent. They are kept on this computer alone."""

import ipaddress
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from platformdirs import user_config_path

from ...errors import ServiceError

# No user, password, query or escape: they may hold a key, and parsers disagree on their host.
_ADDRESS = re.compile(
    r"(https?)://([a-z0-9._-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?((?:/[\w.~-]*)*)", re.I | re.A
)
_DEFAULT_PORTS = {"http": "80", "https": "443"}


def checked_address(text: str) -> str:
    """Return the one spelling of a service's address. A faulty one is never repeated."""
    if not (found := _ADDRESS.fullmatch(text.strip())):
        raise ServiceError(
            "A service's address looks like http://localhost:11434/v1, and holds no user, "
            "password or query; a key belongs in an environment variable."
        )
    scheme, host, port = found[1].lower(), found[2].lower(), found[3]
    if port and port != _DEFAULT_PORTS[scheme]:
        host += f":{port}"
    return f"{scheme}://{host}{found[4].rstrip('/').removesuffix('/embeddings')}"


def is_on_this_computer(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _file() -> Path:
    return user_config_path("shapescope") / "services.json"


def allowed_services() -> dict[str, str]:
    """Return the addresses that may be sent texts, each with the variable of its key or ""."""
    try:
        saved = json.loads(_file().read_bytes())
        return {address: str(entry["key_variable"]) for address, entry in saved.items()}
    except (OSError, ValueError, AttributeError, KeyError, TypeError):
        return {}  # a missing or damaged file allows nothing


@contextmanager
def _editing() -> Iterator[dict[str, str]]:
    path = _file()
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(path.with_suffix(".lock")):
        allowed = allowed_services()
        yield allowed
        saved = {address: {"key_variable": name} for address, name in allowed.items()}
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps(saved, indent=2))
        draft.replace(path)


def allow_service(address: str, *, key_variable: str = "") -> None:
    """Agree that any study on this computer may send texts and questions to `address`.

    That is the base of an OpenAI-style service, such as "http://localhost:11434/v1". Its key is
    read from the environment variable named `key_variable`, goes nowhere else, and is not saved.
    """
    address = checked_address(address)
    if key_variable and key_variable not in os.environ:  # it may be the key itself
        raise ServiceError(
            "No environment variable has that name; set one to the key, and give its name."
        )
    if key_variable:
        _key(address, key_variable)
    with _editing() as allowed:
        allowed[address] = key_variable


def withdraw_service(address: str) -> None:
    """Send nothing more to `address`. Spaces keep the vectors that came from it."""
    address = checked_address(address)
    with _editing() as allowed:
        if allowed.pop(address, None) is None:
            raise ServiceError(f"{address} is not among the allowed services; check the address.")


def refusal(address: str) -> str:
    return f"Nothing is sent to {address}, as that has not been allowed on this computer."


def authorise(address: str) -> str:
    """Return the key for `address`, or "" if it has none. Raise unless the user has agreed."""
    variable = allowed_services().get(address)
    if variable is None:
        raise ServiceError(refusal(address), option="service")
    return _key(address, variable) if variable else ""


def _key(address: str, variable: str) -> str:
    if not (address.startswith("https:") or is_on_this_computer(address)):
        raise ServiceError(f"A key would travel unencrypted to {address}; use https.")
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]+", key):  # an HTTP library would quote a faulty one in its error
        raise ServiceError(
            f"The environment variable {variable} holds no key for {address}; set it."
        )
    return key
