"""Images, texts and sounds with the offered networks, which it downloads."""

from ..harness import EMBEDDED, Bench, table
from .media import built, summary


def run(bench: Bench) -> None:
    table(
        ["Data", "First tier", "Named without labels", "Fused"],
        (
            [name, *summary(built(bench, name, "default,networks"))]
            for name in (*EMBEDDED, "digits")
        ),
    )
