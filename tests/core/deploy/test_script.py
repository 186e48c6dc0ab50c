"""The script of Copy as Python makes the same space again."""

import numpy as np
import pytest
from media_samples import TOPICS, sentence, text_rows, write_rows
from samples import clusters, views_of_one_world

from shapescope.core import api
from shapescope.core.deploy.script import python_script


def test_the_script_uses_the_metric_that_a_parent_had_then(tmp_path):
    spaces, study = views_of_one_world({"a": 0.3, "b": 0.5}, count=120)[0], api.Study()
    for name, vectors in spaces.items():
        np.save(tmp_path / f"{name}.npy", vectors)
        study = api.add_table(study, api.read_table(tmp_path / f"{name}.npy")).study
    study = api.learn(api.prune(study, "a", name="pruned"), "a", name="learned")
    study = api.regauge(study, "a", "l1", "standard")
    for name in ("pruned", "learned", "fused", "a"):
        exec(python_script(study, name), made := {})
        expected = study.space(name).distances_from(np.arange(5))
        assert made["space"].distances_from(np.arange(5)) == pytest.approx(expected, abs=1e-4)


def test_the_copied_script_rebuilds_the_space(built, tmp_path):
    np.savez(tmp_path / "it's.npz", ids=built.collection.ids, vectors=clusters(60)[0])
    study = api.add_table(
        built, api.read_table(tmp_path / "it's.npz"), metric="cosine", scale="standard"
    ).study
    study = api.learn(
        api.prune(study, "sprh", name="p"), "p", name="l", settings=api.Settings(samples=40, seed=3)
    )
    study = api.fuse(study, name="mix", weights={"l": 2, "it's": 1})
    variables = {}
    exec(python_script(study, "mix"), variables)
    assert variables["space"].distances_from(np.arange(5)) == pytest.approx(
        study.space("mix").distances_from(np.arange(5)), abs=1e-4
    )


QUESTIONS = [sentence(topic, seed) for topic in TOPICS for seed in range(500, 507)]
MAKERS = {
    "extracted": lambda study: (study, "lsa"),
    "index of words": lambda study: (study, "bm25"),
    "pruned": lambda study: (api.prune(study, "lsa", name="s", keep=0.5), "s"),
    "pruned by hand": lambda study: (api.prune(study, "lsa", name="s", plan=((0, 2), (1,))), "s"),
    "shrunk": lambda study: (api.prune(study, "lsa", name="s", bytes=8), "s"),
    "learned": lambda study: (api.learn(study, "lsa", name="s"), "s"),
    "the default fusion": lambda study: (study, "fused"),
    "of candidates": lambda study: (api.fuse(study, ["lsa", "bm25"], name="s", rerank=False), "s"),
    "by weights": lambda study: (api.fuse(study, name="s", weights={"lsa": 3, "bm25": 1}), "s"),
    "tuned": lambda study: (api.fuse(study, name="s", queries="asked"), "s"),
    "judged": lambda study: (api.fuse(judged(study)), "fused"),
}


def judged(study):
    for number in range(1, 7):
        study = api.judge(api.judge(study, "c0", f"c{number}"), "c0", f"s{number}", "unlike")
    return study


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    study = api.build(api.Study(), write_rows(folder / "t.csv", text_rows(20))).study
    answers = [[question, f"{'csb'[n // 7]}{n % 7}"] for n, question in enumerate(QUESTIONS)]
    return api.queries(study, write_rows(folder / "asked.csv", answers, ("question", "item"))).study


@pytest.mark.parametrize("kind", MAKERS)
def test_the_script_of_any_space_answers_items_and_questions_alike(texts, kind):
    study, name = MAKERS[kind](texts)
    exec(python_script(study, name), made := {})
    for asked in [{"example": "c3"}, *({"text": question} for question in QUESTIONS)]:
        found, expected = (api.query(s, space=name, **asked) for s in (made["study"], study))
        assert dict(found) == pytest.approx(dict(expected), rel=1e-3, abs=1e-5)
