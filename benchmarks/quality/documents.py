"""Long texts: quality by passage length, a network's build, and 200,000 passages."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapescope.core import api
from shapescope.core.arrays import unit_rows
from shapescope.core.evaluation.answer_measures import score_set
from shapescope.core.model.parts import PartIndex
from shapescope.core.present.scenes.previews import result_face
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.text import TextQuery

from ..harness import Bench, command, seconds, table

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
COMPARED = ["bm25@0", "bm25@600", "bm25", "minilm@600", "minilm"]


def quality(bench: Bench) -> None:
    folder = bench.data / "queries/covidqa-long"
    rows = []
    for names in (["default"], COMPARED):
        study = api.build(api.Study(), folder, descriptors=names).study
        for space in study.spaces if len(names) > 1 else [study.space("fused")]:
            scores = [score_set(study, space, study.query_set(s)) for s in ("train", "test")]
            name = space.name if len(names) > 1 else "default search"
            rows.append([name, *(float(each.ndcg.mean()) for each in scores)])
    table(["covidqa-long", "nDCG@10, training questions", "Test questions"], rows)


def build_time(bench: Bench) -> api.Study:
    """Both have their model loaded already."""
    from sentence_transformers import SentenceTransformer

    folder, built = generated(bench, 12), []
    peer = SentenceTransformer(MODEL)
    api.build(api.Study(), generated(bench, 2), descriptors=["minilm"])
    ours = seconds(lambda: built.append(api.build(api.Study(), folder, descriptors=["minilm"])), 1)
    study = built[0].study
    parts, passages = study.space("minilm").parts, []
    for row in range(len(study.collection)):
        text = study.collection.load(row).text
        passages += [text[start:end] for start, end in parts.spans[parts.of(row)]]
    theirs = seconds(lambda: peer.encode(passages), 1)
    row = [len(passages), ours, theirs, ours / theirs]
    table(["Passages", "Our build, s", "sentence-transformers, s", "Ratio"], [row])
    return study


def generated(bench: Bench, count: int) -> Path:
    """Documents of 200 sentences each, drawn from the papers."""
    folder, rng = bench.work / f"documents-{count}", np.random.default_rng(0)
    if not folder.exists():
        folder.mkdir()
        lines = (bench.data / "queries/covidqa-long/corpus.jsonl").read_text("utf-8").split("\n")
        text = " ".join(json.loads(line)["text"] for line in lines if line)
        sentences = np.array(re.split(r"(?<=\.) ", text), object)
        for number in range(count):
            (folder / f"{number}.txt").write_text(" ".join(rng.choice(sentences, 200)), "utf-8")
    return folder


def scale(bench: Bench, with_network: api.Study) -> None:
    """The network's passage vectors are random, since only the time of a search is measured."""
    rows = []
    for count in (470, 4700):
        path = bench.work / f"documents-{count}.study"
        shutil.rmtree(path, ignore_errors=True)
        rows.append([count, *command("build", path, generated(bench, count))])
    table(["Documents", "Default build, s", "Peak GiB", "Without mapped files"], rows)
    study, network = api.open_study(path), with_network.space("minilm")
    parts = study.space("bm25").parts
    vectors = unit_rows(np.random.default_rng(0).standard_normal((len(parts), 384), np.float32))
    recipe = replace(network.recipe, parts=PartIndex(parts.starts, parts.spans, vectors))
    own = study.space("bm25").rows
    both = study.adding(replace(network, rows=own, vectors=vectors[own], recipe=recipe))
    lines = (bench.data / "queries/covidqa-long/queries.jsonl").read_text("utf-8").splitlines()
    questions = (json.loads(line)["text"] for line in lines)

    def ask(found: api.Study) -> None:
        query, space = TextQuery(next(questions)), found.space("fused")
        for row in answer(found, query, space).rows[:10].tolist():
            result_face(found, space, query, row, 0)

    times = [1000 * seconds(lambda found=found: ask(found), 21) for found in (study, both)]
    table(
        ["Passages", "A question and ten cards' texts, ms", "With minilm"], [[len(parts), *times]]
    )


def run(bench: Bench) -> None:
    quality(bench)
    scale(bench, build_time(bench))
