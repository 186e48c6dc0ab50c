"""Finding an extractor by its name: a built-in one, a network, a service, or a user's function."""

import hashlib
import inspect
import os
import runpy
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np

from ..algorithms.distances.pairwise import check_metric
from ..errors import ShapescopeError
from ..wording import Note
from .extractor import Extractor, Fittable, names, variant
from .medium import Medium
from .plugin_files import PluginFile, allowed_plugins, set_agreement
from .pretrained.fingerprint import captured, fingerprint, module_source, unwrapped
from .pretrained.networks import pinned
from .pretrained.weights import Weights, version_of
from .registry import MESH, medium_named
from .settings import Setting, Value, split_id
from .text.pretrained.probe import Probe
from .text.pretrained.prompts import Prompts
from .text.pretrained.service import SERVICE_PREFIX

DEFAULT = "default"
NETWORKS = "networks"
PROBE_MARK = "probe:"
PROMPTS_MARK = "prompts:"

_REACH = 1000  # a plug-in's setting may be so many times its default; more is surely a slip


@dataclass(frozen=True)
class _Registered:
    """An extractor, the `source` of its file, and the variables that its fingerprint ignores."""

    extractor: Extractor
    source: str
    scratch: set[str]

    def current(self) -> Extractor:
        """Return the extractor with the version of its file, and of the values that it uses."""
        version = fingerprint(self.extractor.compute, self.scratch)
        if not self.source:
            return replace(self.extractor, version=version)
        whole = hashlib.sha256(f"{version} {self.source}".encode(errors="replace")).hexdigest()
        return replace(self.extractor, version=whole[:12], former_versions=(version,))


_Registry = dict[tuple[str, str], _Registered]  # by medium and name
_plugins: _Registry = {}
# The file that is being run, whose extractors count only once it has run to its end.
_loading: ContextVar[tuple[PluginFile, _Registry] | None] = ContextVar("loading", default=None)


@dataclass(frozen=True)
class ModelChoice:
    """How a network or a service is to run. What is None is as the model has it now.

    `saved_key` is the key of a space that was made in just this way, which then stays in use. A
    plug-in that is not loaded comes from the file `plugin`, if the user has allowed that.
    """

    weights: Weights | None = None
    prompts: Prompts | None = None
    probe: Probe | None = None
    saved_key: str = ""
    plugin: PluginFile | None = None


def register(
    function: Callable[[Any], Any] | None = None,
    *,
    medium: str = "mesh",
    name: str | None = None,
    metric: str = "l1",
    components: Sequence[str] | None = None,
) -> Any:
    """Register a function as a feature extractor, by a call or as a decorator.

    `function` takes an item of `medium` and returns a vector. `name` defaults to the function's,
    `metric` compares the vectors, and `components` names their entries. The first line of its
    docstring is shown in the window, and its keywords with defaults are its settings. Editing its
    file, or a value that it uses, makes builds redo it.
    """
    if function is None:
        return partial(register, medium=medium, name=name, metric=metric, components=components)
    kind = medium_named(medium)
    inner = unwrapped(function)
    name = name or getattr(inner, "__name__", type(inner).__name__.lower()).replace("_", "-")
    if is_taken(kind, name):
        raise ShapescopeError(f"The name '{name}' is taken; give your extractor another.")
    if split_id(name)[1]:
        raise ShapescopeError(f"The name '{name}' is that of a variant; leave out the '='.")
    metric = check_metric(metric)
    before = captured(function)
    if components is None:
        components = names("component {}", np.size(function(kind.example())))
    # What starts empty, or changes as the function runs, is a cache or a log.
    after = captured(function)
    scratch = {path for path in before | after if (before.get(path) or None) != after.get(path)}
    summary = (inspect.getdoc(inner) or "Your own extractor.").splitlines()[0]
    file, registry = _loading.get() or (None, _plugins)
    extractor = Extractor(
        name,
        summary,
        function,
        tuple(components),
        metric=metric,
        settings=_settings_of(function),
        plugin=file,
    )
    source = file.source if file else module_source(function)
    registry[kind.name, name] = _Registered(extractor, source, scratch)
    return function


def is_taken(medium: Medium, name: str) -> bool:
    return is_model(medium, name) or name in (*medium.built_in, DEFAULT, NETWORKS, "fused")


def _settings_of(function: Callable[..., Any]) -> tuple[Setting, ...]:
    """Return a setting for each keyword whose default is a number, a truth value or a text."""
    try:
        keywords = list(inspect.signature(function).parameters.values())[1:]
    except ValueError:  # compiled code may have no signature
        return ()
    settings = []
    for each in keywords:
        default = each.default
        if isinstance(default, Value) and each.kind != each.POSITIONAL_ONLY:
            reach = 0 if isinstance(default, str) else _REACH * max(abs(default), 1)
            settings.append(Setting(each.name, default, _around(default), (-reach, reach), step=0))
    return tuple(settings)


def _around(default: Value) -> tuple[Value, ...]:
    """Return the values to suggest beside a plug-in's `default`."""
    if isinstance(default, str):
        return ()
    if isinstance(default, bool):
        return (not default,)
    values = [default * factor for factor in (0.125, 0.25, 0.5, 2, 4)] if default else [1, 2, 4]
    return tuple(sorted({type(default)(each) for each in values} - {0, default}))


def _with_settings(default: Extractor, medium: Medium, **values: Value) -> Extractor:
    """Return a plug-in with those `values`, and with as many components as they give."""
    compute = partial(default.compute, **values)
    what = f"'{default.name}' failed with those settings"
    try:
        size = np.size(compute(medium.example()))
    except Exception as error:
        file = default.plugin
        raise (file.error(what, error) if file else ShapescopeError(f"{what}: {error}")) from error
    is_as_wide = size == len(default.components)
    components = default.components if is_as_wide else names("component {}", size)
    return replace(default, compute=compute, components=components, with_settings=None)


def load_plugin(path: Path) -> None:
    """Run a Python file that the user named, and from now on again whenever it has changed."""
    _run(PluginFile.read(path.expanduser().resolve()))


def _run(file: PluginFile) -> None:
    """Register the file's extractors in place of its former ones, which stay if it fails."""
    registered: _Registry = {}
    token = _loading.set((file, registered))
    try:
        runpy.run_path(str(file.path))
    except (Exception, SystemExit) as error:
        raise file.error("The plug-in failed to load", error) from error
    finally:
        _loading.reset(token)
    former = _from_file(file.path)
    _plugins.update(registered)
    for key in former.keys() - registered.keys():
        _plugins.pop(key, None)
    if allowed_plugins().get(str(file.path), file.digest) != file.digest:
        set_agreement(file.path, file.digest)  # the agreement follows the user's own edits


def _from_file(path: Path) -> _Registry:
    files = ((key, each, each.extractor.plugin) for key, each in list(_plugins.items()))
    return {key: each for key, each, file in files if file and file.path == path}


def registered_by(path: Path, medium: Medium) -> list[str]:
    """Return the names of the extractors for `medium` that the loaded file has registered."""
    return [name for of, name in _from_file(path) if of == medium.name]


def is_allowed(path: Path) -> bool:
    """Whether the user has agreed on this computer to run the file, as it is now."""
    agreed = allowed_plugins().get(os.path.realpath(path))
    with suppress(ShapescopeError):
        return bool(agreed) and agreed == PluginFile.read(path).digest
    return False


def may_run(path: Path) -> bool:
    """Whether the user has loaded the file since the program started, or has allowed it."""
    return bool(_from_file(Path(os.path.realpath(path)))) or is_allowed(path)


def is_plugin(medium: Medium, name: str) -> bool:
    """Whether the extractor `name` is neither built in, nor a network or a service."""
    descriptor = split_id(name.partition("@")[0])[0]
    return descriptor not in medium.built_in and not is_model(medium, name)


def missing_plugin(medium: Medium, name: str, made_by: PluginFile | None) -> str:
    """Return why the plug-in cannot give the vectors that it gave, or "". This runs no code."""
    descriptor = split_id(name)[0]
    path = made_by.path if made_by else None
    if known := _plugins.get((medium.name, descriptor)):
        path = known.extractor.plugin.path if known.extractor.plugin else None
    elif not (path and is_allowed(path)):
        is_installed = entry_points(group=_entry_point_group(medium), name=descriptor)
        return "" if is_installed else Note(_not_loaded(descriptor, made_by), "plugin")
    with suppress(ShapescopeError):  # what is loaded still works without its file
        if path and made_by and PluginFile.read(path).source != made_by.source:
            return f"The descriptor '{descriptor}' has changed; build the study again."
    return ""


def _not_loaded(descriptor: str, made_by: PluginFile | None) -> str:
    if made_by:
        return f"'{descriptor}' needs the code in {made_by.path}, which runs only if you agree."
    return f"There is no descriptor '{descriptor}'; load its plug-in."


def _entry_point_group(medium: Medium) -> str:
    return "shapescope.descriptors" if medium is MESH else f"shapescope.descriptors.{medium.name}"


def summaries(medium: Medium) -> dict[str, str]:
    """Return a one-line summary of every known extractor, without loading any model or plug-in."""
    installed = entry_points(group=_entry_point_group(medium)).names
    return {
        **{name: each.summary for name, each in medium.built_in.items()},
        **{name: each.summary for name, each in medium.networks.items()},
        **dict.fromkeys(sorted(installed), "An installed extractor."),
        **{
            name: each.extractor.summary
            for (of, name), each in _plugins.items()
            if of == medium.name
        },
    }


def expanded(medium: Medium, wanted: Sequence[str]) -> list[str]:
    """Return `wanted` with "default" and "networks" replaced by the extractors they stand for."""
    groups = {DEFAULT: list(medium.built_in), NETWORKS: list(medium.networks)}
    return [name for each in wanted for name in groups.get(each, [each])]


def is_model(medium: Medium, name: str) -> bool:
    """Return whether the extractor `name` is a network or a service."""
    return bool(medium.model_of(name)) or name.startswith(SERVICE_PREFIX)


def _find_model(medium: Medium, name: str, choice: ModelChoice) -> Extractor | None:
    """Return the network or the service `name`, or None if it is neither."""
    weights = choice.weights
    if not weights and (model := medium.model_of(name)):
        weights = Weights(model)
    if weights:
        weights = pinned(weights)
        extractor = medium.load_network(name, weights)
    elif service := medium.load_service(name, choice.probe):
        extractor = service
    else:
        return None
    if extractor.with_prompts and choice.prompts is not None:
        extractor = extractor.with_prompts(choice.prompts)
    if extractor.prompts:
        extractor = replace(
            extractor, summary=f"{extractor.summary} {extractor.prompts.describe()}"
        )
    return _with_full_key(replace(extractor, weights=weights), choice.saved_key)


def _with_full_key(extractor: Extractor, saved_key: str) -> Extractor:
    """Name the weights, the probe and the prompts in the key, unless it was saved without them."""
    marks = []
    if extractor.weights:
        marks.append(version_of(extractor.weights))
    if extractor.probe:
        marks.append(PROBE_MARK + extractor.probe.digest)
    if extractor.prompts is not None:
        marks.append(PROMPTS_MARK + extractor.prompts.digest)
    for mark in marks:
        if extractor.key != saved_key:
            extractor = replace(extractor, version=f"{extractor.version} {mark}")
    return extractor


def find_extractor(
    medium: Medium, name: str, choice: ModelChoice = ModelChoice()
) -> Extractor | Fittable:
    """Return the extractor `name`, which may hold settings. This may download a network.

    It runs a file that a study names only if the user has allowed that on this computer.
    """
    descriptor = split_id(name)[0]
    if descriptor in medium.built_in:
        return variant(medium.built_in[descriptor], name)
    if model := _find_model(medium, name, choice):
        return model
    default = _find_plugin(medium, descriptor, choice.plugin)
    if name == descriptor:
        return default
    tuned = replace(default, with_settings=partial(_with_settings, default, medium))
    return variant.__wrapped__(tuned, name)  # a user's callable need not be hashable


def _find_plugin(medium: Medium, name: str, made_by: PluginFile | None) -> Extractor:
    key = medium.name, name
    if key in _plugins:
        loaded = _plugins[key].extractor.plugin
        if loaded and loaded.path.is_file() and (now := PluginFile.read(loaded.path)) != loaded:
            _run(now)
    elif made_by and is_allowed(made_by.path):
        load_plugin(made_by.path)
    else:
        for entry in entry_points(group=_entry_point_group(medium), name=name):
            register(entry.load(), medium=medium.name, name=name)
    if key in _plugins:
        return _plugins[key].current()
    if made_by and may_run(made_by.path):
        raise ShapescopeError(f"{made_by.path} no longer registers '{name}'.")
    if made_by:
        raise ShapescopeError(_not_loaded(name, made_by), option="plugin")
    raise ShapescopeError(
        f"There is no descriptor '{name}'; choose from {', '.join(summaries(medium))}, "
        f"{medium.network_prefix}:MODEL, or load its plug-in.",
        option="plugin",
    )
