"""The Endoh paper's results, and the speed of our pipeline against scikit-learn."""

from itertools import product

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import LocallyLinearEmbedding

from shapescope.core import api
from shapescope.core.algorithms.distances.metric import Metric
from shapescope.core.algorithms.manifold.learning import EMBEDDINGS, learn
from shapescope.core.algorithms.manifold.reduction import reduce_samples
from shapescope.core.evaluation.class_measures import MEASURES
from shapescope.core.evaluation.scoring import score_as_fitted
from shapescope.core.present.tables.summaries import sweep_table
from shapescope.core.transforms.learn.learning import Corpus
from shapescope.core.transforms.learn.sweeping import raw_baselines, sweep

from ..harness import Bench, originals, seconds, table, with_vectors
from .labelled import default_build

_REDUCTIONS = {"ERC tree": "erc", "k-means": "kmeans", "Quasi-random": "qrs", "Random": "qrs"}
_SIZES, _TRIALS = (50, 100, 200, 400), 10


def learned_map(study: api.Study, name: str, embedding: str, corpus=None) -> float:
    settings = api.Settings(embedding=embedding)
    return api.evaluate(
        api.learn(study, name, name="new", corpus=corpus, settings=settings), "new"
    )["map"]


def quality(bench: Bench) -> None:
    rows = []
    for corpus, database in (("train-a", "train-b"), ("train-b", "train-a")):
        study, _ = bench.study(database), bench.study(corpus)
        raw = [*raw_baselines(study, study.space("sprh")).values()]
        found = [
            learned_map(study, "sprh", kind, bench.work / f"{corpus}.study") for kind in EMBEDDINGS
        ]
        rows.append([f"{corpus} to {database}", *raw, *found, f"{found[0] / raw[0] - 1:+.0%}"])
    table(["MAP of sprh", "Raw L2", "Raw L1", "Square root", *EMBEDDINGS, "LLE over raw L2"], rows)
    rows = []
    for data, corpus in (
        ("train", None),
        ("mfeat", None),
        ("train-b", bench.work / "train-a.study"),
    ):
        study, row = bench.study(data), [f"{data}, corpus {corpus.stem if corpus else 'itself'}"]
        for kind in EMBEDDINGS:
            names = originals(study, 100)
            gains = np.array(
                [
                    learned_map(study, n, kind, corpus) / api.evaluate(study, n)["map"] - 1
                    for n in names
                ]
            )
            row.append(
                f"{(gains > 0).sum()} of {len(names)}; "
                f"{gains.mean():+.0%} ({gains.min():+.0%} to {gains.max():+.0%})"
            )
        rows.append(row)
    table(["Spaces improved; mean gain in MAP", *EMBEDDINGS], rows)


def experiment(bench: Bench) -> None:
    """The corpus is made from the classes of train-a alone, so it shares none with the database."""
    train, half, study = (
        bench.study("train").collection,
        bench.study("train-a").collection,
        bench.study("train-b"),
    )
    parts = np.array_split(bench.stretched_sprh(10_908), len(train))
    corpus = Corpus(np.vstack([parts[train.row(name)] for name in half.ids]))
    found = sweep_table(sweep(study, "sprh", corpus=corpus, sizes=[250, 1000, 2000]))
    print(f"\nSweep with a corpus of {len(corpus.vectors):,}")
    table(found.headers, found.rows)


def _precisions(
    study: api.Study, corpus: np.ndarray, method: str, linear: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's average precision (sizes, trials, queries), and the queries' classes."""
    sprh, found = study.space("sprh"), []
    for size, seed in product(_SIZES, range(_TRIALS)):
        settings, rows = api.Settings(reduce=_REDUCTIONS[method], samples=size, seed=seed), corpus
        if method == "Random":
            rows = np.random.default_rng(seed).permutation(corpus)
        vectors = learn(rows, sprh.vectors, sprh.metric, settings, linear_dimensions=linear).vectors
        learned = with_vectors(api.Study(study.collection), "new", vectors, "cosine")
        scores = score_as_fitted(learned, learned.space("new"))
        found.append(scores.values[:, MEASURES.index("map")])
    return np.reshape(found, (len(_SIZES), _TRIALS, -1)), study.collection.classes[scores.queries]


def _lead(ours: np.ndarray, theirs: np.ndarray, classes: np.ndarray) -> str:
    """The difference in MAP, with a 95% interval from resampling both trials and classes."""
    rng, leads = np.random.default_rng(0), []
    codes = np.unique(classes, return_inverse=True)[1]
    count = codes.max() + 1
    for _ in range(2000):
        weights = np.bincount(rng.integers(count, size=count), minlength=count)[codes]
        first, second = (
            np.mean([size[rng.integers(_TRIALS, size=_TRIALS)] for size in each], axis=(0, 1))
            for each in (ours, theirs)
        )
        leads.append(np.average(first - second, weights=weights))
    low, high = np.quantile(leads, [0.025, 0.975])
    return f"{ours.mean() - theirs.mean():+.3f} ({low:+.3f} to {high:+.3f})"


def foreign(bench: Bench) -> None:
    """The paper's experiment with a corpus from another source, which has none of PSB's meshes.

    Its files are sorted by class, so quasi-random samples cover the classes evenly. Random ones
    show whether that matters. The paper has no principal axes, so it is also run without them.
    """
    study, corpus = bench.study("train"), default_build(bench, "infomr").space("sprh").vectors
    raw = raw_baselines(study, study.space("sprh"))
    axes = api.Settings(embedding="pca")
    sprh = study.space("sprh")
    linear = learn(corpus, sprh.vectors, sprh.metric, axes).vectors
    alone = api.evaluate(with_vectors(api.Study(study.collection), "new", linear, "cosine"))["map"]
    table(["MAP of sprh", *raw, "Linear step alone"], [["train", *raw.values(), alone]])
    clusterings = ("ERC tree", "k-means")
    parts = {str(size): [place] for place, size in enumerate(_SIZES)}
    parts["All"] = list(range(len(_SIZES)))
    for title, width in (("Samples of infomr", 128), ("The same without principal axes", None)):
        found = {}
        for method in _REDUCTIONS:
            found[method], classes = _precisions(study, corpus, method, width)
        rows = [
            [
                name,
                *(float(each[part].mean()) for each in found.values()),
                *(_lead(found[m][part], found["Quasi-random"][part], classes) for m in clusterings),
            ]
            for name, part in parts.items()
        ]
        table([title, *found, *(f"{name} over quasi-random" for name in clusterings)], rows)


def wide(bench: Bench) -> None:
    """Products of every pair of 320 SPRH bins give 51,360 dimensions."""
    study = bench.study("train")
    roots = np.sqrt(study.space("sprh").vectors)
    roots = roots[:, np.argsort(-roots.std(axis=0))[:320]]
    first, second = np.triu_indices(320)
    vectors, rows = roots[:, first] * roots[:, second], []
    for width in (128, None):
        result = learn(vectors, vectors, Metric("l2"), api.Settings(), linear_dimensions=width)
        time = sum(result.seconds.values())
        learned = with_vectors(api.Study(study.collection), "wide", result.vectors, "cosine")
        rows.append(
            [
                f"reduced to {width}" if width else "not reduced",
                api.evaluate(learned)["map"],
                f"{time:.1f}",
            ]
        )
    rows.append(
        [
            "raw, L2",
            api.evaluate(with_vectors(api.Study(study.collection), "wide", vectors, "l2"))["map"],
            "",
        ]
    )
    table([f"{vectors.shape[1]:,} dimensions", "MAP", "Seconds"], rows)


def speed(bench: Bench) -> None:
    points = bench.stretched_sprh(10_908)
    used = learn(points, points, Metric("l1"), api.Settings()).settings
    peer = LocallyLinearEmbedding(
        n_neighbors=used.neighbours, n_components=used.dimensions, random_state=0
    )
    contests = {
        "ERC over k-means": (
            seconds(lambda: reduce_samples(points, "erc", count=2000)),
            seconds(lambda: KMeans(2000, init="random", n_init=1, random_state=0).fit(points), 3),
        ),
        "The pipeline over LLE on all rows": (
            seconds(lambda: learn(points, points, Metric("l1"), api.Settings()), 3),
            seconds(lambda: peer.fit(points), 1),
        ),
    }
    rows = (
        [name, f"{theirs / ours:.0f}x", f"{ours:.3f} / {theirs:.1f}"]
        for name, (ours, theirs) in contests.items()
    )
    table(["10,908 x 625, against scikit-learn", "Speed-up", "Seconds"], rows)


def run(bench: Bench) -> None:
    for part in (quality, experiment, foreign, wide, speed):
        part(bench)
