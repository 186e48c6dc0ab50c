"""Write the API reference from the docstrings: `python docs/reference.py`."""

import dataclasses
import inspect
import typing
from pathlib import Path

from shapescope.core import api

PAGE = Path(__file__).with_name("reference.md")
SHARED = ("study", "where", "progress")
HEAD = f"""# API reference

Generated from the docstrings by `docs/reference.py`. `help(api.NAME)` explains each parameter.

{" ".join(inspect.getdoc(api).split(chr(10) * 2)[1].split())}
"""


def parameters(value: typing.Any) -> list[str]:
    """The parameters of a function, or the public fields of a type."""
    if inspect.isfunction(value):
        return list(inspect.signature(value).parameters)
    if dataclasses.is_dataclass(value):
        return [each.name for each in dataclasses.fields(value) if not each.name.startswith("_")]
    return list(getattr(value, "_fields", ()))


def public() -> dict[str, typing.Any]:
    """What `api` exports, and the types of ours that its functions return."""
    found = {name: getattr(api, name) for name in api.__all__}
    for function in filter(inspect.isfunction, list(found.values())):
        returned = typing.get_type_hints(function)["return"]
        for kind in (returned, *typing.get_args(returned)):
            if inspect.isclass(kind) and kind.__module__.startswith("shapescope"):
                found[kind.__name__] = kind
    return found


def page() -> str:
    sections = {"Functions": [], "Types": []}
    for name, value in sorted(public().items()):
        summary = " ".join(inspect.getdoc(value).split("\n\n")[0].split())
        if inspect.isfunction(value):
            sections["Functions"].append(f"- `{name}({', '.join(parameters(value))})`: {summary}")
        else:
            sections["Types"].append(f"- `{name}`: {summary}")
    return "\n".join([HEAD, *(f"## {t}\n\n" + "\n".join(s) + "\n" for t, s in sections.items())])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
