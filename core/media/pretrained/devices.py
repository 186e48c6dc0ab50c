"""The device on which networks run, which the user may choose."""

import os
import re
import threading
from contextlib import AbstractContextManager, nullcontext

from ...errors import ShapescopeError
from .weights import neural_library

AUTO = "auto"
DEVICES = (AUTO, "cpu", "cuda", "mps", "xpu")
_NAME = re.compile(rf"{AUTO}|cpu|mps|(cuda|xpu)(:\d+)?")
_VARIABLE = "SHAPESCOPE_DEVICE"
# One thread at a time feeds a GPU: several would share its memory, and abort Apple's.
_LOCKS = {kind: threading.RLock() for kind in ("cuda", "mps", "xpu")}

_chosen: str | None = None


def use_device(device: str | None) -> None:
    """Run networks on `device` from now on: "cpu", "cuda", "cuda:1", "mps", "xpu" or "auto".

    "auto" takes a GPU if there is one. None goes back to the environment variable
    SHAPESCOPE_DEVICE, or else to "auto".
    """
    global _chosen
    _chosen = None if device is None else _checked(device)


def _checked(device: str) -> str:
    name = device.strip().lower()
    if not _NAME.fullmatch(name):
        raise ShapescopeError(
            f"There is no device '{device}'; choose from {', '.join(DEVICES)}, or a numbered "
            "GPU such as cuda:1."
        )
    return name


def is_device_given() -> bool:
    """Return whether a call or the environment names a device, which outranks a saved setting."""
    return bool(_chosen or os.environ.get(_VARIABLE))


def chosen_device() -> str:
    """Return the user's choice, which may be "auto". This does not import torch."""
    return _chosen or _checked(os.environ.get(_VARIABLE) or AUTO)


def present_device() -> str:
    """Return the name in torch of the chosen device. Raise if this computer lacks it."""
    if (name := chosen_device()) == "cpu":
        return name
    accelerator = neural_library("torch").accelerator
    present = accelerator.current_accelerator().type if accelerator.is_available() else "cpu"
    if name == AUTO:
        return present
    kind, _, number = name.partition(":")
    if kind != present or int(number or 0) >= accelerator.device_count():
        raise ShapescopeError(
            f"PyTorch finds no device '{name}' on this computer; choose {AUTO} or cpu.",
            option="device",
        )
    return name


def access_to(kind: str) -> AbstractContextManager[object]:
    """Return what a thread holds while it copies to, runs on or reads from that kind of device."""
    return _LOCKS.get(kind, nullcontext())
