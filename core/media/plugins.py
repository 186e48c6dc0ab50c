"""Finding an extractor by its name: a built-in one, a network, a service, or a user's function."""

import inspect
import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np

from ..algorithms.distances.pairwise import check_metric
from ..errors import ShapescopeError, explain
from .extractor import Extractor, Fittable, names
from .medium import Medium
from .pretrained.fingerprint import captured, fingerprint, unwrapped
from .pretrained.networks import pinned
from .pretrained.weights import Weights, version_of
from .registry import MESH, medium_named
from .text.pretrained.probe import Probe
from .text.pretrained.prompts import Prompts
from .text.pretrained.service import SERVICE_PREFIX

DEFAULT = "default"
NETWORKS = "networks"
PROBE_MARK = "probe:"
PROMPTS_MARK = "prompts:"

# By medium and name: the extractor, and the captured variables that its fingerprint ignores.
_plugins: dict[tuple[str, str], tuple[Extractor, set[str]]] = {}


@dataclass(frozen=True)
class ModelChoice:
    """How a network or a service is to run. What is None is as the model has it now.

    `saved_key` is the key of a space that was made in just this way, which then stays in use.
    """

    weights: Weights | None = None
    prompts: Prompts | None = None
    probe: Probe | None = None
    saved_key: str = ""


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
    docstring is shown in the window. Editing it, or a value that it uses, makes builds redo it.
    """
    if function is None:
        return partial(register, medium=medium, name=name, metric=metric, components=components)
    kind = medium_named(medium)
    inner = unwrapped(function)
    name = name or getattr(inner, "__name__", type(inner).__name__.lower()).replace("_", "-")
    if is_model(kind, name) or name in (*kind.built_in, DEFAULT, NETWORKS, "fused"):
        raise ShapescopeError(f"The name '{name}' is taken; give your extractor another.")
    metric = check_metric(metric)
    before = captured(function)
    if components is None:
        components = names("component {}", np.size(function(kind.example())))
    # What starts empty, or changes as the function runs, is a cache or a log.
    after = captured(function)
    scratch = {path for path in before | after if (before.get(path) or None) != after.get(path)}
    summary = (inspect.getdoc(inner) or "Your own extractor.").splitlines()[0]
    extractor = Extractor(name, summary, function, tuple(components), metric=metric)
    _plugins[kind.name, name] = extractor, scratch
    return function


def load_plugin(path: Path) -> None:
    """Run a Python file that the user named, so that its extractors register themselves."""
    try:
        runpy.run_path(str(path))
    except Exception as error:
        raise ShapescopeError(f"{path}: the plugin failed to load. {explain(error)}") from error


def _entry_point_group(medium: Medium) -> str:
    return "shapescope.descriptors" if medium is MESH else f"shapescope.descriptors.{medium.name}"


def summaries(medium: Medium) -> dict[str, str]:
    """Return a one-line summary of every known extractor, without loading any model or plug-in."""
    installed = entry_points(group=_entry_point_group(medium)).names
    return {
        **{name: each.summary for name, each in medium.built_in.items()},
        **{name: each.summary for name, each in medium.networks.items()},
        **dict.fromkeys(sorted(installed), "An installed extractor."),
        **{name: each.summary for (of, name), (each, _) in _plugins.items() if of == medium.name},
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
    """Return the extractor `name`. This may download a network, but runs no code from a study."""
    if name in medium.built_in:
        return medium.built_in[name]
    if model := _find_model(medium, name, choice):
        return model
    if (medium.name, name) not in _plugins:
        for entry in entry_points(group=_entry_point_group(medium), name=name):
            register(entry.load(), medium=medium.name, name=name)
    if (medium.name, name) not in _plugins:
        raise ShapescopeError(
            f"There is no descriptor '{name}'; choose from {', '.join(summaries(medium))}, "
            f"{medium.network_prefix}:MODEL, or load its plug-in.",
            option="plugin",
        )
    extractor, scratch = _plugins[medium.name, name]
    return replace(extractor, version=fingerprint(extractor.compute, scratch))
