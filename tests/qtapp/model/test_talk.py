import shutil
from dataclasses import replace

import pytest
from driving import finish_jobs

from shapescope.core.model.talk import TalkStep
from shapescope.core.search.queries.file import FileQuery
from shapescope.core.search.queries.item import ItemQuery
from shapescope.qtapp.model.talk import Talk


def items(talk):
    return [step.query.item for step in talk.steps]


@pytest.fixture
def talk(bench):
    talk = Talk(bench)
    for number in (3, 5, 7):
        talk.add(TalkStep(ItemQuery(f"item{number}")))
    return talk


def test_each_edit_is_undone_by_itself(bench, talk):
    talk.move(0, 9)
    talk.remove(1)
    assert items(talk) == ["item5", "item3"] and bench.saving.modified
    bench.history.undo()
    assert items(talk) == ["item5", "item7", "item3"]
    bench.history.undo()
    assert items(talk) == ["item3", "item5", "item7"]


def test_a_replaced_step_keeps_its_caption(talk):
    talk.change(1, replace(talk.steps[1], caption="Second"))
    talk.add(TalkStep(ItemQuery("item9")), instead_of=1)
    assert items(talk) == ["item3", "item9", "item7"] and talk.steps[1].caption == "Second"


def test_a_steps_file_can_be_asked_after_it_is_gone(open_bench, built, meshes, tmp_path):
    bench = open_bench(built)
    file = tmp_path / "mine.ply"
    shutil.copy(meshes / "mug/mug-01.ply", file)
    Talk(bench).add(TalkStep(FileQuery(file)))
    finish_jobs(bench)
    file.unlink()
    assert len(bench.study.talk[0].query.content(built.collection).faces)
