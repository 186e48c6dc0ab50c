"""Real questions: default search, the verdict without answers and with a few, and BM25's speed."""

import json
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import bm25s
import numpy as np
from Stemmer import Stemmer

from shapescope.core import api
from shapescope.core.algorithms.distances.metric import Metric
from shapescope.core.evaluation.answer_measures import by_answers, measure
from shapescope.core.evaluation.judging.question_judging import assess_singles
from shapescope.core.evaluation.verdict.rank_spaces import rank
from shapescope.core.media.registry import TEXT
from shapescope.core.media.text.descriptors.bm25 import BM25
from shapescope.core.model.recipes import Extracted
from shapescope.core.search import questions
from shapescope.core.search.queries.text import TextQuery

from ..harness import Bench, command, originals, seconds, table

COLLECTIONS = ("xquad-en", "xquad-de", "cosqa", "cranfield", "covidqa", "covidqa-long")
DENSE_WEIGHTS = (0.05, 0.07, 0.1, 0.12, 0.14, 0.2)
HELPER_SHARES = (0.01, 0.5, 1, 2, 4)  # of the weights that BM25's lexical helpers ship with
SCREENS, RUNS, SLIPS = 15, 6, 0.02


def study(bench: Bench, name: str, networks: bool = False) -> api.Study:
    path = bench.work / f"{name}-{'networks' if networks else 'default'}.study"
    if not path.exists():
        descriptors = "default,minilm,e5" if networks else "default"
        command("build", path, bench.data / "queries" / name, "--descriptors", descriptors)
    return api.open_study(path)


def scored(found: api.Study, rows: np.ndarray) -> float:
    relevance = by_answers(found, found.query_set("test"), found.space("bm25").rows).relevance
    return float(measure(rows[relevance.queries], relevance)[:, 0].mean())


def ndcg(found: api.Study, name: str) -> float:
    asked = found.query_set("test")
    return scored(found, questions.search_set(found, found.space(name), asked, 10).rows)


def texts_of(found: api.Study) -> tuple[list[str], list[str]]:
    items = [found.collection.load(row).text for row in range(len(found.collection))]
    return items, [query.text for query in found.query_set("test").queries.values()]


def peer_tokens(texts: list[str], language: str = "english") -> object:
    return bm25s.tokenize(texts, stopwords=language, stemmer=Stemmer(language), show_progress=False)


def peer_ndcg(found: api.Study, language: str) -> float:
    (items, asked), peer = texts_of(found), bm25s.BM25()
    peer.index(peer_tokens(items, language), show_progress=False)
    return scored(found, peer.retrieve(peer_tokens(asked, language), show_progress=False)[0])


def left_out(ratios: np.ndarray) -> list[int]:
    """For each collection (a column), the setting that does best on the others."""
    others = (np.delete(ratios, column, axis=1) for column in range(ratios.shape[1]))
    return [int((each.mean(axis=1) + each.min(axis=1) / 2).argmax()) for each in others]


def without_answers(found: api.Study) -> api.Study:
    asked = found.query_set("test")
    return replace(found, query_sets=(replace(asked, answers={}),))


def judged(found: api.Study, seed: int) -> str:
    """The space that is named after a simulated user has answered some screens."""
    truth, rng, blind = (
        found.query_set("test").answers,
        np.random.default_rng(seed),
        without_answers(found),
    )
    for _ in range(SCREENS):
        screen = api.next_question(blind, seed)
        right = [truth[screen.query].get(each, 0) > 0 for each in screen.candidates]
        said = np.logical_xor(right, rng.random(len(right)) < SLIPS)
        blind = api.answer(blind, screen, np.array(screen.candidates)[said])
    return assess_singles(blind).contenders[0]


def line(title: str, values: list[float]) -> list[object]:
    return [title, *map(float, values), float(np.mean(values))]


def default_search(bench: Bench) -> list[list[object]]:
    studies, ratios = [study(bench, name) for name in COLLECTIONS], []
    own = np.array([ndcg(each, "bm25") for each in studies])
    languages = ["german" if name.endswith("-de") else "english" for name in COLLECTIONS]
    peers = np.array([*map(peer_ndcg, studies, languages)])
    for share in HELPER_SHARES:
        priors = {name: weight * share for name, weight in TEXT.question_priors.items()}
        with patch.dict(TEXT.question_priors, priors | {"bm25": 1}):
            ratios.append([ndcg(each, "fused") for each in studies] / own)
    chosen = np.array(ratios)[left_out(np.array(ratios)), range(len(own))]
    losses = [
        1 - ndcg(e, rank(without_answers(e)).best) / max(ndcg(e, n) for n in originals(e))
        for e in studies
    ]
    return [
        line("bm25s", peers),
        line("`bm25`", own),
        line("`fused` over `bm25`, as shipped", ratios[HELPER_SHARES.index(1)]),
        line("`fused` over `bm25`, left out", chosen),
        line("`fused` over bm25s, left out", chosen * own / peers),
        line("The verdict's loss without answers or networks", losses),
    ]


def with_networks(bench: Bench) -> list[list[object]]:
    studies, ratios = [study(bench, name, networks=True) for name in COLLECTIONS], []
    singles = [{name: ndcg(each, name) for name in originals(each)} for each in studies]
    best = np.array([max(each.values()) for each in singles])
    for weight in DENSE_WEIGHTS:
        with patch.object(questions, "DENSE_WEIGHT", weight):
            ratios.append([ndcg(each, "fused") for each in studies] / best)
    chosen, rows, calls = left_out(np.array(ratios)), [], []
    for column, (found, scores) in enumerate(zip(studies, singles)):
        with patch.object(questions, "DENSE_WEIGHT", DENSE_WEIGHTS[chosen[column]]):
            named = [scores[judged(found, seed)] for seed in range(RUNS)]
            blind = without_answers(found)
            tuned = ndcg(api.fuse(found, queries="train"), "fused")
            for pool in [*combinations(scores, 2), tuple(scores)]:
                verdict = assess_singles(blind, pool)
                loss = 1 - scores[verdict.contenders[0]] / max(map(scores.get, pool))
                calls.append((verdict.outcome == "settled", loss))
        rows.append(
            [
                ratios[chosen[column]][column],
                tuned / best[column],
                loss,
                1 - np.mean(named) / best[column],
            ]
        )
    sure, losses = np.array(calls).T
    wrong = (losses[sure > 0] > 0.1).mean()
    print(
        f"\nOf {len(sure)} pools, sure of {sure.mean():.0%}; a tenth lost in {wrong:.1%} of those"
    )
    titles = [
        "`fused` over the best, left out",
        "The same, tuned on `train`",
        "The verdict's loss without answers",
        f"After {SCREENS} screens",
    ]
    return [
        *(line(f"`{name}`", [each[name] for each in singles]) for name in ("minilm", "e5")),
        line(
            "`fused` over the best, as shipped", ratios[DENSE_WEIGHTS.index(questions.DENSE_WEIGHT)]
        ),
        *map(line, titles, np.array(rows).T),
    ]


def speed(bench: Bench, count: int = 100_000) -> None:
    """Each text joins stretches of two real passages, so that words are as common as they are."""
    folder, rng = bench.data / "queries/covidqa", np.random.default_rng(0)
    real, asked = (
        [json.loads(each)["text"] for each in (folder / f"{name}.jsonl").open(encoding="utf-8")]
        for name in ("corpus", "queries")
    )
    pairs = rng.integers(len(real), size=(count, 2))
    texts, asked = [f"{real[a][:300]} {real[b][-300:]}" for a, b in pairs], (2 * asked)[:1000]
    recipe = Extracted("bm25", "", "", index=BM25.index(BM25.fit(texts[:2000]), texts))
    found = api.from_arrays({"a": rng.random((count, 2))}, fuse=False)
    space = replace(found.space("a"), metric=Metric("cosine"), recipe=recipe)
    typed = api.QuerySet("typed", {str(i): TextQuery(text) for i, text in enumerate(asked)})
    peer = bm25s.BM25()
    peer.index(peer_tokens(texts), show_progress=False)
    ours = seconds(lambda: questions.search_set(found, space, typed, 10))
    theirs = seconds(lambda: peer.retrieve(peer_tokens(asked), show_progress=False))
    print(f"\n1,000 questions against {count:,} texts: {ours:.2f} s, {ours / theirs:.2f} of bm25s")


def run(bench: Bench) -> None:
    table(["nDCG@10", *COLLECTIONS, "Mean"], default_search(bench) + with_networks(bench))
    speed(bench)
