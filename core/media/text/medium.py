"""Texts as a medium."""

from ..copies import CopyCheck
from ..medium import Display, Medium, Network
from .copies import Wording, match_texts
from .descriptors import BUILT_IN
from .network import text_network
from .reading import SUFFIXES, described_part, read_text

TEXT = Medium(
    name="text",
    suffixes=SUFFIXES,
    load=read_text,
    prepare=described_part,
    preview=None,
    example=lambda: "A short text, to try an extractor on. It has 2 sentences.",
    built_in=BUILT_IN,
    networks={
        "minilm": Network(
            "sentence-transformers/all-MiniLM-L6-v2", 91, "MiniLM: the meaning of English texts."
        ),
        "e5": Network("intfloat/e5-small-v2", 134, "E5: the same, trained for search."),
    },
    load_network=text_network,
    copies=CopyCheck({"characters": 3, "words": 2}, Wording, match_texts),
    display=Display("text", lambda content, _: content.text, tile_share=0.94),
    order=4,
    network_hint="A network reads the first few hundred words of each text.",
    batch=64,
    priors={"contexts": 1, "characters": 0.8, "lsa": 0.8, "words": 0.7, "bm25": 0},
    question_priors={"bm25": 1, "characters": 0.25, "lsa": 0.15, "words": 0.1, "contexts": 0.02},
)
