from dataclasses import replace

import numpy as np
import pytest
from media_samples import write_images, write_texts

from shapescope.core import api
from shapescope.core.build.extraction import costs, examining
from shapescope.core.comparison.costs import cost_of
from shapescope.core.errors import ServiceError
from shapescope.core.media.extractor import Extractor
from shapescope.core.media.registry import IMAGE, TEXT
from shapescope.core.model.queries.query_set import QuerySet
from shapescope.core.model.recipes import Cost
from shapescope.core.search.queries.text import TextQuery


class Clock:
    """Time passes only when an extractor says so."""

    now = 0.0

    def spend(self, seconds):
        self.now += seconds
        return np.array([1.0, self.now])


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module, name in (
        (costs, "perf_counter"),
        (examining, "perf_counter"),
        (examining, "thread_time"),
    ):
        monkeypatch.setattr(module, name, lambda: clock.now)
    return clock


def offer(monkeypatch, medium, name, compute, **options):
    extractor = Extractor(name, "", compute, ("a", "b"), **options)
    monkeypatch.setitem(medium.built_in, name, extractor)


def test_shared_work_counts_for_each_extractor_and_a_first_call_for_none(
    clock, monkeypatch, tmp_path
):
    def common(picture):
        return clock.spend(0.008)

    compiling = [60]

    def second(picture):
        picture.shared(common)
        return clock.spend(0.001 + (compiling.pop() if compiling else 0))

    offer(monkeypatch, IMAGE, "first", lambda picture: picture.shared(common))
    offer(monkeypatch, IMAGE, "second", second)
    write_images(tmp_path, each=2)
    study = api.build(api.Study(), tmp_path, descriptors=["first", "second"], fuse=False).study
    assert study.space("first").recipe.cost == pytest.approx((0.008, 0.008))
    assert study.space("second").recipe.cost == pytest.approx((0.009, 0.009))


def test_only_a_build_that_does_work_times_and_no_child_is_made_again(tmp_path):
    write_images(tmp_path, each=3)
    study = api.build(api.Study(), tmp_path, descriptors=["colours"], fuse=False).study
    study = api.prune(study, "colours", name="child")
    assert api.build(study, tmp_path, fuse=False).study.spaces == study.spaces

    space = study.space("colours")
    untimed = study.replacing(replace(space, recipe=replace(space.recipe, cost=None)))
    assert api.build(untimed, tmp_path, fuse=False).study.spaces == untimed.spaces
    grown = api.build(untimed, tmp_path, descriptors=["lbp"], fuse=False).study
    assert all(each.recipe.cost.item > 0 for each in grown.originals)
    assert grown.space("child") is study.space("child")

    next(tmp_path.rglob("*.*")).unlink()
    fewer = api.build(grown, tmp_path, fuse=False).study
    assert fewer.space("lbp").recipe.cost == grown.space("lbp").recipe.cost


@pytest.mark.parametrize("fails", [False, True])
def test_a_service_gets_each_text_once_and_one_question(fails, clock, monkeypatch, tmp_path):
    texts, questions = [], []

    def embed(batch):
        texts.extend(batch)
        return [[1, len(text)] for text in batch]

    def ask(batch):
        questions.extend(batch)
        if fails:
            raise ServiceError("The service is down.")
        return [clock.spend(0.25)]

    offer(monkeypatch, TEXT, "far", embed, batched=True, is_remote=True, for_questions=ask)
    write_texts(tmp_path, each=2)
    study = api.build(api.Study(), tmp_path, descriptors=["far"], fuse=False).study
    api.build(study, tmp_path, fuse=False)
    assert (len(texts), len(questions)) == (len(study.collection), 1)
    cost = study.space("far").recipe.cost
    assert cost is None if fails else cost == Cost(cost.item, 0.25)


def test_questions_pay_for_every_passage_and_like_items_for_one_vector(monkeypatch, tmp_path):
    def embed(batch):
        return [[1, len(text)] for text in batch]

    offer(monkeypatch, TEXT, "parts", embed, batched=True, metric="cosine", passage_length=200)
    for number in range(4):
        (tmp_path / f"{number}.txt").write_text(f"This is one sentence of text {number}. " * 40)
    study = api.build(api.Study(), tmp_path, descriptors=["parts"], fuse=False).study
    space, asked = study.space("parts"), QuerySet.of(TextQuery("Which text?"))
    assert cost_of(study, space, None).bytes == 8
    assert cost_of(study, space, asked).bytes == space.parts.vectors.nbytes // 4 > 40
