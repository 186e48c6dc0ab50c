"""The version of a user's extractor: a hash of its code and of the values that it uses."""

import hashlib
import inspect
import re
import tokenize
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

_DEPTH = 12
_PLAIN = (str, bytes, int, float, complex, bool, type(None))


def fingerprint(function: Callable[..., Any], scratch: Collection[str] = ()) -> str:
    """Return a hash of the function's code and captured values, except those named in `scratch`."""
    digest = hashlib.sha256(_source(function))
    for name, value in sorted(captured(function).items()):
        if name not in scratch:
            digest.update(f"{name} {value}".encode())
    return digest.hexdigest()[:12]


def captured(function: Callable[..., Any]) -> dict[str, str]:
    """Return a hash of each value that `function` can reach, by a path of names.

    These are its closure, defaults and globals, the arguments of a `partial`, the attributes of a
    callable object, and the same again for the helpers in its own file.
    """
    return dict(_walk("", function, getattr(_code_of(function), "co_filename", ""), set(), 0))


def module_source(function: Callable[..., Any]) -> str:
    """Return the text of the module that defines `function`; "" for a script or a notebook."""
    code = _code_of(function)
    if code and unwrapped(function).__module__ != "__main__":
        with suppress(OSError, SyntaxError, UnicodeError), tokenize.open(code.co_filename) as file:
            return file.read()
    return ""


def unwrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    return unwrapped(function.func) if isinstance(function, partial) else function


def _code_of(function: Callable[..., Any]) -> CodeType | None:
    inner = unwrapped(function)
    return getattr(inner, "__code__", None) or getattr(type(inner).__call__, "__code__", None)


def _source(function: Callable[..., Any]) -> bytes:
    code = _code_of(function)
    if code is None:
        return type(unwrapped(function)).__name__.encode()
    with suppress(OSError):  # typed at a prompt
        return inspect.getsource(code).encode()
    return code.co_code + repr([c for c in code.co_consts if isinstance(c, _PLAIN)]).encode()


def _global_names(code: CodeType) -> set[str]:
    inner = (_global_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _walk(
    path: str, value: Any, home: str, seen: set[int], depth: int
) -> Iterator[tuple[str, str]]:
    if isinstance(value, _PLAIN):
        yield path, repr(value)
        return
    if inspect.ismodule(value) or id(value) in seen or depth > _DEPTH:
        return
    seen = seen | {id(value)}
    parts: Mapping[Any, Any] = {}
    if inspect.isclass(value):
        if value.__module__ == "__main__":  # any other is covered by its module's text
            own = vars(value).items()
            parts = {name: part for name, part in own if callable(part) or name[:2] != "__"}
    elif isinstance(value, re.Pattern):
        parts = {"pattern": value.pattern, "flags": value.flags}
    elif isinstance(value, partial):
        parts = {"func": value.func, **dict(enumerate(value.args)), **value.keywords}
    elif inspect.ismethod(value):
        parts = {"func": value.__func__, "self": value.__self__}
    elif inspect.isfunction(value):
        if value.__code__.co_filename != home and value.__module__ != "__main__":
            return
        if depth:
            yield path, hashlib.sha256(_source(value)).hexdigest()
        parts = _reachable(value)
    elif isinstance(value, list | tuple | dict | set | frozenset):
        # One hash for the whole, so that a cache or a log that grows is a single scratch value.
        entries = value if isinstance(value, dict) else dict(enumerate(value))
        hashes = [
            f"{repr(key) if isinstance(key, _PLAIN) else ''}{inner} {text}"
            for key, each in list(entries.items())
            for inner, text in _walk("", each, home, seen, depth + 1)
        ]
        if isinstance(value, set | frozenset):
            hashes = sorted(text.partition(" ")[2] for text in hashes)
        yield path, hashlib.sha256(" ".join(hashes).encode()).hexdigest() if value else ""
    elif hasattr(value, "__array__") or hasattr(value, "__fspath__"):
        plain = value.detach().cpu() if hasattr(value, "detach") else value  # a tensor
        with suppress(TypeError):
            array = np.asarray(plain)
            content = repr(array.tolist()).encode() if array.dtype.hasobject else array.tobytes()
            yield path, hashlib.sha256(content).hexdigest()
    elif not type(value).__module__.startswith(("logging", "threading", "shapescope")):
        parts = dict(getattr(value, "__dict__", {}), __class__=type(value))
        if callable(value):
            parts["__call__"] = type(value).__call__
    for name, part in parts.items():
        yield from _walk(f"{path}.{name}", part, home, seen, depth + 1)


def _reachable(function: Any) -> dict[str, Any]:
    code = function.__code__
    known = function.__globals__
    values = {name: known[name] for name in sorted(_global_names(code)) if name in known}
    for name, cell in zip(code.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # not assigned yet
            values[name] = cell.cell_contents
    defaults = dict(enumerate(function.__defaults__ or ())) | (function.__kwdefaults__ or {})
    return values | {f"default {name}": value for name, value in defaults.items()}
