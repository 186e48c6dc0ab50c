"""Texts as a medium."""

from ..copies import CopyCheck
from ..medium import Display, Medium, Network
from .copies.check import WordSequence, are_of_like_length, match_texts
from .descriptors.inputs import INPUTS
from .descriptors.registry import BUILT_IN
from .distortions import CHANGES
from .pretrained.network import text_network
from .pretrained.service import text_service
from .reading import READER_VERSIONS, SUFFIXES, read_text
from .regions import text_regions

TEXT = Medium(
    name="text",
    suffixes=SUFFIXES,
    load=read_text,
    prepare=lambda content: content.text,
    preview=None,
    example=lambda: "A short text, to try an extractor on. It has 2 sentences.",
    built_in=BUILT_IN,
    changes=CHANGES,
    regions=text_regions,
    inputs=INPUTS,
    networks={
        "minilm": Network(
            "sentence-transformers/all-MiniLM-L6-v2",
            91,
            "MiniLM: the meaning of English texts.",
            english_only=True,
        ),
        "e5": Network(
            "intfloat/e5-small-v2", 134, "E5: the same, trained for search.", english_only=True
        ),
        "multilingual": Network(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            485,
            "Multilingual MiniLM: the meaning of texts in some 50 languages.",
        ),
    },
    load_network=text_network,
    load_service=text_service,
    copies=CopyCheck(
        {"characters": 3, "words": 2}, WordSequence, match_texts, may_match=are_of_like_length
    ),
    display=Display("text", lambda content, _: content.text, tile_share=0.94),
    order=4,
    network_hint="A network reads a long text in passages.",
    batch=64,
    reader_versions=READER_VERSIONS,
    question_priors={"bm25": 1, "characters": 0.25, "lsa": 0.15, "words": 0.1, "contexts": 0.02},
)
