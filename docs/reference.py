"""Write the references of the commands and of the API from the code: `python docs/reference.py`.

Signatures are copied from the source, so the pages do not depend on the versions of libraries.
"""

import ast
import inspect
import re
import sys
import textwrap
import typing
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple

from typer.models import ArgumentInfo

from shapescope.cli.main import app
from shapescope.core import api, estimators

FOLDER = Path(__file__).with_name("reference")
WIDTH = 88

# Topics are modules. These come first and in this order, and any others follow.
COMMAND_TOPICS = ("window", "create", "compare", "search", "engineer", "derive", "export")
API_TOPICS = ("studies", "building", "comparing", "searching", "varying", "deriving", "exporting")

# Most members of these types serve the engine. These are the ones that are meant for scripts.
MEMBERS = {
    "Listing": ("save_table", "save_figure"),
    "Picture": ("rgb", "grey", "shared"),
    "Ranking": ("best", "sure", "basis", "contenders", "verdict", "first_tiers", "scores"),
    "Recording": ("power", "mel"),
    "Shape": ("rng", "depth_images", "shared"),
    "Space": ("dimensions", "bytes_an_item", "parents", "weights"),
    "Study": ("names", "space", "query_set", "where", "whole", "with_experiment"),
    "Window": ("study", "selection", "is_open", "wait", "close"),
}

COMMANDS_HEAD = """\
# Commands

This page lists every command with its arguments and options. `shapescope COMMAND --help` prints the
same. [Scripting](scripting.md) explains the exit codes and the JSON, and
[Inputs](inputs.md) explains the files and filters that the commands take.

The page is generated from the code by `docs/reference.py`."""

API_HEAD = """\
# The Python API

This page lists every public function and type. [Scripting](scripting.md#from-python) has examples.
The functions are in `shapescope.core.api`, and the [estimators](#estimators) are in
`shapescope.core.estimators`. In a signature, **the parameters after `*` must be given by keyword**,
as in `api.prune(study, "sprh", name="small")`.

{conventions}

The page is generated from the code by `docs/reference.py`."""


def table(headers: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    headers = list(headers)
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (headers, *rows)]
    lines.insert(1, " | ".join("---" for _ in headers))
    return "\n".join(f"| {line} |" for line in lines)


def summary(value: Any) -> str:
    """Return the first paragraph of a docstring, on one line."""
    return " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())


def by_topic(modules: dict[str, str], order: tuple[str, ...]) -> dict[str, list[str]]:
    """Group names by their `modules`, under the first sentence of each module's docstring."""

    def place(name: str) -> int:
        topic = modules[name].rpartition(".")[2]
        return order.index(topic) if topic in order else len(order)

    topics = defaultdict(list)
    for name in sorted(modules, key=place):
        title = summary(sys.modules[modules[name]]).split(". ")[0].removesuffix(".")
        topics[title].append(name)
    return topics


class Parameter(NamedTuple):
    """An argument or an option of a command, as a row of its table."""

    name: str
    value: str
    default: str
    meaning: str


def help_as_markdown(text: str) -> str:
    """Set the options and the quoted values of a help text as code."""
    text = re.sub(r"(?<!\w)'([^']+)'(?!\w)", r"`\1`", text)
    return re.sub(r"(?<![\w`-])(--[a-z][a-z-]*)", r"`\1`", text)


def without_none(kind: Any) -> Any:
    if typing.get_origin(kind) in (typing.Union, UnionType):
        return next(each for each in typing.get_args(kind) if each is not type(None))
    return kind


def value_words(kind: Any, info: Any) -> str:
    if typing.get_origin(kind) is list:
        return f"{value_words(typing.get_args(kind)[0], info)}, repeatable"
    if typing.get_origin(kind) is typing.Literal:
        return ", ".join(f"`{choice}`" for choice in typing.get_args(kind))
    words = {bool: "flag", int: "integer", float: "number", str: "text", Path: "path"}[kind]
    if info.min is not None:
        words += f" from {info.min}"
    if info.max is not None:
        words += f" to {info.max}"
    return words


def option_names(name: str, kind: Any, info: Any) -> list[str]:
    # Within `Annotated`, typer keeps an option's first name in `default`.
    if given := [each for each in (info.default, *info.param_decls) if isinstance(each, str)]:
        return [part for each in given for part in each.split("/")]
    name = name.replace("_", "-")
    return [f"--{name}", f"--no-{name}"] if kind is bool else [f"--{name}"]


def command_parameters(command: Callable[..., None]) -> tuple[list[str], list[Parameter]]:
    """Return the words of a command's usage, and a row for each argument and option."""
    usage = []
    arguments = []
    options = []
    for name, parameter in inspect.signature(command).parameters.items():
        if typing.get_origin(parameter.annotation) is not typing.Annotated:
            continue
        kind, info = typing.get_args(parameter.annotation)
        kind = without_none(kind)
        is_required = parameter.default is parameter.empty
        default = ""
        if is_required:
            default = "required"
        elif parameter.default is True:
            default = "on"
        elif parameter.default is not False and parameter.default not in (None, ""):
            default = f"`{parameter.default}`"
        row = Parameter("", value_words(kind, info), default, help_as_markdown(info.help or ""))
        if isinstance(info, ArgumentInfo):
            word = info.metavar or name.upper()
            arguments.append(row._replace(name=f"`{word}`"))
            if typing.get_origin(kind) is list and " " not in word:
                word += "..."
            usage.append(word if is_required or word.startswith("[") else f"[{word}]")
        else:
            names = option_names(name, kind, info)
            options.append(row._replace(name=", ".join(f"`{each}`" for each in names)))
            if is_required:
                usage.append(f"{names[0]} {name.upper()}")
    if any(option.default != "required" for option in options):
        usage.append("[OPTIONS]")
    return usage, arguments + options


def parameter_table(rows: list[Parameter]) -> str:
    return table(["Argument or option", "Value", "Default", "Meaning"], rows) if rows else ""


def command_section(name: str, command: Callable[..., None]) -> list[str]:
    text, _, examples = inspect.getdoc(command).partition("\b")
    usage, rows = command_parameters(command)
    parts = [
        f"### {name}",
        f"```text\n{' '.join(['shapescope', name, *usage])}\n```",
        help_as_markdown(text.strip()),
        parameter_table(rows),
    ]
    if examples:
        title, _, lines = examples.strip().partition("\n")
        parts += [title, f"```sh\n{textwrap.dedent(lines)}\n```"]
    return parts


def commands_page() -> list[str]:
    commands = {each.name: each.callback for each in app.registered_commands if not each.hidden}
    topics = by_topic({name: each.__module__ for name, each in commands.items()}, COMMAND_TOPICS)
    overview = [
        [f"[`{name}`](#{name})", help_as_markdown(summary(commands[name]))]
        for names in topics.values()
        for name in names
    ]
    parts = [
        COMMANDS_HEAD,
        table(["Command", "What it does"], overview),
        "## Options before a command",
        "These go between `shapescope` and the command. Without a command, the window opens.",
        parameter_table(command_parameters(app.registered_callback.callback)[1]),
    ]
    for title, names in topics.items():
        parts.append(f"## {title}")
        for name in names:
            parts += command_section(name, commands[name])
    return parts


def public() -> dict[str, Any]:
    """Return what `api` exports, and the types of ours that its functions return."""
    found = {name: getattr(api, name) for name in api.__all__}
    found = {name: value for name, value in found.items() if not inspect.ismodule(value)}
    for function in filter(inspect.isfunction, list(found.values())):
        returned = typing.get_type_hints(function)["return"]
        for kind in (returned, *typing.get_args(returned)):
            if inspect.isclass(kind) and kind.__module__.startswith("shapescope"):
                found[kind.__name__] = kind
    return found


def exporting_modules() -> dict[str, str]:
    """Return the topic's module for each name in the API, as its stub lists them."""
    stub = ast.parse(Path(api.__file__).with_suffix(".pyi").read_text("utf-8"))
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    return {each.name: f"{api.__name__}.{node.module}" for node in imports for each in node.names}


def syntax_tree(value: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]


def declaration(name: str, kind: ast.expr, default: ast.expr | None, module: str) -> str:
    """Return a parameter with its type and default. A constant is replaced by its value."""
    declared = f"{name}: {ast.unparse(kind)}"
    if default is None:
        return declared
    written = ast.unparse(default)
    if factory := re.fullmatch(r"field\(default_factory=(.+)\)", written):
        return f"{declared} = {factory[1]}()"
    value = eval(written, vars(sys.modules[module]))
    if isinstance(value, str | int | float):
        written = repr(value).replace("'", '"')
    return f"{declared} = {written}"


def function_parameters(function: Any) -> list[str]:
    arguments = syntax_tree(function).args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults

    def declared(names: list[ast.arg], defaults: list[Any]) -> list[str]:
        return [
            declaration(each.arg, each.annotation, default, function.__module__)
            for each, default in zip(names, defaults)
            if each.arg not in ("self", "cls")
        ]

    found = declared(arguments.args, defaults)
    if arguments.vararg:
        found.append(f"*{ast.unparse(arguments.vararg)}")
    elif arguments.kwonlyargs:
        found.append("*")
    found += declared(arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        found.append(f"**{ast.unparse(arguments.kwarg)}")
    return found


def own_classes(kind: type) -> list[type]:
    """Return the class and those of its bases that are ours, the furthest base first."""
    return [each for each in reversed(kind.__mro__) if each.__module__.startswith("shapescope")]


def fields(kind: type) -> list[str]:
    """Return the public fields of a dataclass or a named tuple, and nothing for other classes."""
    if not hasattr(kind, "__match_args__"):
        return []
    declared = {
        node.target.id: declaration(node.target.id, node.annotation, node.value, each.__module__)
        for each in own_classes(kind)
        for node in syntax_tree(each).body
        if isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_")
    }
    found = []
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in found:
            found.append("*")
        if name in declared:
            found.append(declared[name])
    return found


def signature(name: str, parameters: list[str], returned: str = "") -> str:
    written = f"{name}({', '.join(parameters)}){returned}"
    if len(written) > WIDTH:
        written = "\n".join([f"{name}(", *(f"    {each}," for each in parameters), f"){returned}"])
    return f"```py\n{written}\n```"


def result_type(function: Any) -> str:
    return ast.unparse(syntax_tree(function).returns)


def member_row(kind: type, name: str) -> list[str]:
    member = inspect.getattr_static(kind, name)
    if getter := getattr(member, "fget", None) or getattr(member, "func", None):
        return [f"`{name}: {result_type(getter)}`", summary(getter)]
    method = getattr(member, "__func__", member)
    parameters = ", ".join(function_parameters(method))
    meaning = " ".join((inspect.getdoc(method) or "").split())
    return [f"`{name}({parameters}) -> {result_type(method)}`", meaning]


def type_section(kind: type, members: Iterable[str]) -> list[str]:
    parts = [f"### {kind.__name__}"]
    if declared := fields(kind):
        parts.append(signature(kind.__name__, declared))
    parts.append(inspect.getdoc(kind))
    if rows := [member_row(kind, name) for name in members]:
        parts.append(table(["Member", "Meaning"], rows))
    return parts


def estimator_methods(kind: type) -> list[str]:
    """Return the public methods that we wrote, and not those that scikit-learn adds."""
    nodes = [node for each in own_classes(kind) for node in syntax_tree(each).body]
    names = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return sorted(name for name in names if not name.startswith("_"))


def api_page() -> list[str]:
    values = public()
    modules = exporting_modules()
    functions = {name: modules[name] for name in values if inspect.isfunction(values[name])}
    topics = by_topic(functions, API_TOPICS)
    overview = [
        [title, ", ".join(f"[`{name}`](#{name})" for name in names)]
        for title, names in topics.items()
    ]
    conventions = inspect.getdoc(api).split("\n\n", 1)[1]
    parts = [API_HEAD.format(conventions=conventions), table(["Topic", "Functions"], overview)]
    for title, names in topics.items():
        parts.append(f"## {title}")
        for name in names:
            function = values[name]
            head = signature(name, function_parameters(function), f" -> {result_type(function)}")
            parts += [f"### {name}", head, inspect.getdoc(function)]
    parts.append("## Types")
    for name in sorted(values.keys() - functions.keys()):
        parts += type_section(values[name], MEMBERS.get(name, ()))
    parts += ["## Estimators", inspect.getdoc(estimators)]
    for name in estimators.__all__:
        kind = getattr(estimators, name)
        parts += type_section(kind, estimator_methods(kind))
    return parts


def pages() -> dict[Path, str]:
    """Return the text that each generated page should have."""
    parts = {"commands.md": commands_page(), "python.md": api_page()}
    return {FOLDER / name: "\n\n".join(filter(None, each)) + "\n" for name, each in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
