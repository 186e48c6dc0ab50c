"""`python -m shapescope.cli`."""

from .main import main

main()
