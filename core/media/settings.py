"""An extractor's settings, and the id of a variant, which holds them: "d2:bins=32"."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from ..errors import ShapescopeError

Value = int | float | bool | str
_VARIANT = re.compile(r"(.+?)((?::\w+=[\w.+-]+)+)")
_TRUTHS = {"true": True, "false": False}


@dataclass(frozen=True)
class Setting:
    """A setting of an extractor, with its `default` and the other values that are `suggested`.

    A number lies between the `limits`, and is a multiple of `step` unless that is 0.
    """

    name: str
    default: Value
    suggested: tuple[Value, ...]
    limits: tuple[float, float]
    summary: str = ""
    step: int = 1

    def checked(self, given: object) -> Value:
        """Return the value that `given` is or spells, if the setting can take it."""
        text = str(given).strip()
        if isinstance(self.default, bool):
            if text.lower() in _TRUTHS:
                return _TRUTHS[text.lower()]
            raise self._refusal(text, "true or false")
        if isinstance(self.default, str):
            if re.fullmatch(r"[\w.+-]+", text):
                return text
            raise self._refusal(text, "one word")
        low, high = self.limits
        with suppress(ValueError):
            number = float(text)
            if low <= number <= high and not (self.step and number % self.step):
                is_whole = isinstance(self.default, int) and number.is_integer()
                return int(number) if is_whole else number
        kind = {0: "a number", 1: "a whole number"}.get(self.step, f"a multiple of {self.step}")
        raise self._refusal(text, f"{kind} from {low:,g} to {high:,g}")

    def _refusal(self, text: str, wanted: str) -> ShapescopeError:
        return ShapescopeError(f"The setting '{self.name}' cannot be {text}; give {wanted}.")


def setting_named(settings: tuple[Setting, ...], name: str, descriptor: str) -> Setting:
    known = {each.name: each for each in settings}
    if name not in known:
        remedy = f"choose from {', '.join(known)}" if known else "it has none to vary"
        raise ShapescopeError(f"'{descriptor}' has no setting '{name}'; {remedy}.")
    return known[name]


def spelled(value: Value) -> str:
    """Return the value as ids and charts write it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def split_id(extractor: str) -> tuple[str, dict[str, str]]:
    """Return the descriptor in an extractor's id, and the settings that the id gives it."""
    if not (found := _VARIANT.fullmatch(extractor)):
        return extractor, {}
    return found[1], dict(part.split("=") for part in found[2].split(":")[1:])


def variant_id(descriptor: str, settings: tuple[Setting, ...], values: Mapping[str, Value]) -> str:
    """Return the id of the descriptor with those `values`. It leaves defaults out."""
    changed = (each.name for each in settings if values[each.name] != each.default)
    return descriptor + "".join(f":{name}={spelled(values[name])}" for name in changed)


def values_of(extractor: str, settings: tuple[Setting, ...]) -> dict[str, Value]:
    """Return the value of each of the `settings` in the extractor with that id."""
    descriptor, given = split_id(extractor)
    values = {each.name: each.default for each in settings}
    for name, text in given.items():
        values[name] = setting_named(settings, name, descriptor).checked(text)
    return values
