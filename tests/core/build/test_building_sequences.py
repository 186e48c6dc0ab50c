"""Whatever is done to a study in whatever order, every item keeps its own vectors and columns."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from media_samples import write_rows
from talks import bookmarks_of

from shapescope.core import api

PICKS = st.integers(0, 1000)


@api.register
def length(shape):
    """Each test mesh is a wedge whose length is its number."""
    return [shape.mesh.extents[0], shape.mesh.extents[0] % 3, 1]


class Life(RuleBasedStateMachine):
    """Every mesh has a number, which its content, its imported vectors and its columns all hold."""

    @initialize()
    def start(self):
        self.top = Path(tempfile.mkdtemp())
        self.home, self.serial = self.top / "project", count(2)
        self.files, self.imported = {}, {}
        for _ in range(8):
            self.add_mesh()
        self.study = api.Study()
        self.build()

    def teardown(self):
        shutil.rmtree(self.top)

    def place(self, name):
        (self.home / "meshes" / name).parent.mkdir(parents=True, exist_ok=True)
        return self.home / "meshes" / name

    def pick(self, pick):
        return sorted(self.files)[pick % len(self.files)]

    @rule()
    def add_mesh(self):
        number = next(self.serial)
        self.files[name := f"part-{number}.off"] = number
        self.place(name).write_text(
            f"OFF\n4 2 0\n0 0 0\n{number} 0 0\n0 1 0\n0 0 1\n3 0 1 2\n3 0 1 3\n"
        )

    @precondition(lambda self: len(self.files) > 6)
    @rule(pick=PICKS)
    def delete_mesh(self, pick):
        self.place(name := self.pick(pick)).unlink()
        del self.files[name]

    @rule(pick=PICKS, folder=st.sampled_from(["", "a/", "z/deep/"]))
    def move_mesh(self, pick, folder):
        old, new = self.pick(pick), f"{folder}moved-{next(self.serial)}.off"
        self.place(old).rename(self.place(new))
        self.files[new] = self.files.pop(old)

    @rule(first=PICKS, second=PICKS)
    def swap_meshes(self, first, second):
        a, b = self.pick(first), self.pick(second)
        texts = self.place(a).read_text(), self.place(b).read_text()
        self.place(b).write_text(texts[0])
        self.place(a).write_text(texts[1])
        self.files[a], self.files[b] = self.files[b], self.files[a]

    @rule()
    def build(self):
        self.study = api.build(
            self.study, self.home / "meshes", descriptors=["length"], jobs=1
        ).study
        self.built = dict(self.files)

    @rule(name=st.sampled_from("uv"), seed=PICKS)
    def import_table(self, name, seed):
        chosen = np.random.default_rng(seed).permutation(sorted(self.built))[: 4 + seed % 5]
        rows = [f"{item},n{self.built[item]},{self.built[item]},{seed},0.5\n" for item in chosen]
        (self.home / f"{name}.csv").write_text("id,tag,x,y,z\n" + "".join(rows))
        self.study = api.add_table(self.study, api.read_table(self.home / f"{name}.csv")).study
        self.imported[name] = {self.built[item] for item in chosen}, seed

    @rule(pick=PICKS)
    def prune(self, pick):
        parent = self.study.originals[pick % len(self.study.originals)].name
        self.study = api.prune(self.study, parent, name=self.study.free_name("p"), plan=((0,),))

    @rule()
    def fuse_by_hand(self):
        self.study = api.fuse(self.study, weights={s.name: 1 for s in self.study.originals})

    @rule(move=st.booleans())
    def save_and_reopen(self, move):
        api.save_study(self.study, self.home / "s")
        if move:
            self.home = self.home.rename(self.top / f"project-{next(self.serial)}")
        self.study = api.open_study(self.home / "s")

    @invariant()
    def items_keep_what_is_theirs(self):
        study, collection = self.study, self.study.collection
        numbers = {collection.ids.index(name): number for name, number in self.built.items()}
        assert study.space("length").rows.tolist() == sorted(numbers)
        for space in (space for space in study.spaces if not space.fusion):
            for row, vector in zip(space.rows.tolist(), space.vectors):
                assert numbers.setdefault(row, vector[0]) == pytest.approx(vector[0])
        assert [space.name for space in study.originals[1:]] == list(self.imported)
        for name, (expected, seed) in self.imported.items():
            assert {(x, y) for x, y, _ in study.space(name).vectors} == {
                (n, seed) for n in expected
            }
        tagged = {number for expected, _ in self.imported.values() for number in expected}
        for row, number in numbers.items():
            tags = {c.text(row) for c in collection.columns if c.name.endswith("tag")} - {""}
            assert tags == ({f"n{number:.0f}"} if number in tagged else set())
        assert set(study.space("length").rows) <= set(study.space("fused").rows)


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=25, stateful_step_count=25)


class EditedTable(RuleBasedStateMachine):
    """After any edits, a rebuilt study equals a fresh one, apart from the user's own work.

    A row is known by its id if the table states ids, and otherwise by its text.
    """

    @initialize(stated=st.booleans())
    def start(self, stated):
        self.top, self.serial, self.stated = Path(tempfile.mkdtemp()), count(), stated
        self.header = ["id", "text", "class", "note"] if stated else ["text", "class", "note"]
        self.rows, self.deleted = [self.new_row() for _ in range(7)], []
        self.judged, self.tagged, self.bookmarked = set(), set(), []
        self.study = api.Study()
        self.rebuild()
        self.work_on(0)

    def teardown(self):
        shutil.rmtree(self.top)

    def new_row(self):
        n = next(self.serial)
        text = f"This is about topic{n % 3} and word{n}"
        return {"id": f"r{n}", "text": text, "class": "ab"[n % 2], "note": f"note {n % 3}"}

    def key(self, name):
        collection = self.study.collection
        return name if self.stated else collection.column("text").text(collection.row(name))

    def work_on(self, pick):
        ids = self.study.collection.ids
        first, second = ids[pick % len(ids)], ids[(pick + 1) % len(ids)]
        study = api.tag(api.judge(self.study, first, second), [first], "seen")
        self.study = api.bookmark(study, second)
        self.judged.add(frozenset(map(self.key, (first, second))))
        self.tagged.add(self.key(first))
        self.bookmarked.append(self.key(second))

    @rule(pick=PICKS)
    def judge_tag_and_bookmark(self, pick):
        self.work_on(pick)

    @rule(edits=st.lists(st.tuples(st.integers(0, 7), PICKS), min_size=1, max_size=3))
    def edit_and_rebuild(self, edits):
        for kind, pick in edits:
            rows, new = self.rows, self.new_row()
            row = rows[place := pick % len(rows)]
            if kind == 0:
                rows.insert(place, new)
            elif kind == 1 and len(rows) > 5:
                self.deleted.append(rows.pop(place))
            elif kind == 2 and self.deleted:
                rows.insert(place, self.deleted.pop())
            elif kind == 3:
                row["text"] = new["text"]
            elif kind == 4:
                row["note" if pick % 2 else "class"] = ""
            elif kind == 5 and self.stated:  # another row, with the text of a deleted one
                self.deleted.append(row)
                rows[place] = new | {"text": row["text"], "note": ""}
            elif kind == 6:
                self.header = [n for n in self.header if n != "note"] + ["note"] * (pick % 2)
            else:
                rows.reverse()
        self.rebuild()

    def rebuild(self):
        cells = [[row[name] for name in self.header] for row in self.rows]
        table = write_rows(self.top / "t.csv", cells, self.header)
        study, self.fresh = (
            api.build(each, table, descriptors=["words"], jobs=1).study
            for each in (self.study, api.Study())
        )
        api.save_study(study, self.top / "s")
        self.study = api.open_study(self.top / "s")
        self.present = {row["id" if self.stated else "text"] for row in self.rows}
        if not self.stated:
            self.judged = {pair for pair in self.judged if pair <= self.present}
            self.tagged &= self.present
            self.bookmarked = [each for each in self.bookmarked if each in self.present]

    @invariant()
    def equals_a_fresh_study(self):
        def given(collection):
            cells = {c.name: (c.kind, c.values.tolist()) for c in collection.columns if c.source}
            return collection.ids, collection.files, collection.former_ids, collection.labels, cells

        assert given(self.study.collection) == given(self.fresh.collection)
        ours, fresh = self.study.space("words"), self.fresh.space("words")
        assert ours.components == fresh.components and np.array_equal(ours.vectors, fresh.vectors)

    @invariant()
    def the_work_stays_with_its_rows(self):
        study, key = self.study, self.key
        judged = {frozenset((key(each.first), key(each.second))) for each in study.judgements}
        assert judged == {pair for pair in self.judged if pair <= self.present}
        flags = zip(study.collection.ids, study.collection.column("seen").values)
        assert {key(name) for name, flag in flags if flag == 1} == self.tagged & self.present
        assert [key(each.item) for each in bookmarks_of(study)] == self.bookmarked


TestEditedTable = EditedTable.TestCase
TestEditedTable.settings = settings(max_examples=8, stateful_step_count=6)
