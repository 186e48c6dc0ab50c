"""`python -m shapescope.cli`, by which the system's menu starts the window."""

import os
import sys
from pathlib import Path

from .main import main

if sys.stderr is None:  # pythonw has no console, but libraries write their progress to one
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
main()
