"""What cannot be read is neither empty nor gone, and what cannot be written stops no reading."""

import os
import shutil
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from permissions import needs_permissions, read_only, unreadable
from samples import ok

from shapescope.core import api

pytestmark = needs_permissions
PICKS = st.integers(0, 1000)


def write_text(folder, number):
    """Only this text has the word `own{number}`. Every third is long, and has it at its end."""
    path = folder / "ab"[number % 2] / f"n{number}.{'html' if number == 5 else 'txt'}"
    path.parent.mkdir(parents=True, exist_ok=True)
    filler = "".join(f"Line {n} is about topic{n % 7}. " for n in range(0 if number % 3 else 90))
    path.write_text(f"{filler}This is on theme{number % 4} and own{number}.")
    return path


@pytest.fixture
def texts(tmp_path):
    for number in range(12):
        write_text(tmp_path / "docs", number)
    return tmp_path / "docs"


class Folder(RuleBasedStateMachine):
    """Texts come, go and move, while others cannot be read or the study cannot be written."""

    @initialize()
    def start(self):
        self.top, self.serial = Path(tempfile.mkdtemp()), count()
        self.docs, self.study = self.top / "docs", api.Study()
        self.files = {n: write_text(self.docs, n) for n in (next(self.serial) for _ in range(8))}
        self.build()

    def teardown(self):
        shutil.rmtree(self.top)

    def build(self, study=None):
        options = {"descriptors": ["bm25", "words"], "labels": "none", "jobs": 1, "fuse": False}
        self.study = api.build(study or self.study, self.docs, **options).study

    def edit(self, kind, pick):
        """Only in the folder `a`, which stays readable."""
        evens = [number for number in self.files if number % 2 == 0]
        number = evens[pick % len(evens)]
        if kind == "add":
            number = 2 * next(self.serial)
            self.files[number] = write_text(self.docs, number)
        elif kind == "move":
            target = self.docs / f"a/moved{next(self.serial)}.txt"
            self.files[number] = self.files[number].rename(target)
        elif kind == "delete" and len(evens) > 2:
            self.files.pop(number).unlink()

    @rule(kind=st.sampled_from(["add", "move", "delete", "none"]), pick=PICKS, whole=st.booleans())
    def edit_and_build_while_unreadable(self, kind, pick, whole):
        self.edit(kind, pick)
        with unreadable(self.docs / "b" if whole else self.files[1 + 2 * (pick % 4)]):
            self.build()

    @rule()
    def a_whole_build_equals_a_fresh_one(self):
        self.build()
        ours = self.study
        self.build(api.Study())
        for space in ("bm25", "words"):
            found, fresh = (
                dict(api.query(each, text="theme1 topic2", space=space, top=99))
                for each in (ours, self.study)
            )
            assert found == pytest.approx(fresh)
        self.study = ours

    @rule()
    def save_move_and_use_read_only(self):
        api.save_study(self.study, self.top / "s")
        (self.top / "s/cache").mkdir(exist_ok=True)
        moved = self.top.rename(f"{self.top}-{next(self.serial)}")
        self.files = {n: moved / path.relative_to(self.top) for n, path in self.files.items()}
        self.top, self.docs = moved, moved / "docs"
        with read_only(self.top / "s"):
            self.study = api.open_study(self.top / "s")
            assert all(pair.relation == "revised" for pair in api.duplicates(self.study).pairs)

    @invariant()
    def every_text_is_found_by_its_own_word(self):
        ids = {
            number: path.relative_to(self.docs).as_posix() for number, path in self.files.items()
        }
        assert all(len(space.rows) == len(ids) for space in self.study.spaces)
        for number, name in ids.items():
            assert api.query(self.study, text=f"own{number}", space="bm25")[0][0] == name


TestFolder = Folder.TestCase
TestFolder.settings = settings(max_examples=10, stateful_step_count=5)


def test_commands_go_on_and_say_what_cannot_be_read(texts, tmp_path):
    ok("build", study := tmp_path / "s", texts, "--labels", "none")
    with unreadable(texts / "b"):
        for command in (["info"], ["query", "a/n0.txt"]):
            told = ok(command[0], study, *command[1:]).stderr
            assert "Cannot be read just now: b/" in told and "gone" not in told
        for command in (["compare", "--seeds", 1], ["duplicates"], ["report", tmp_path / "r.html"]):
            ok(command[0], study, *command[1:])


def test_a_changed_extractor_waits_until_all_files_can_be_read(texts):
    def sized(factor):
        api.register(lambda text: [factor * len(text), 1], name="sized", medium="text")

    sized(1)
    study = api.build(api.Study(), texts, descriptors=["sized"], labels="none").study
    lengths = study.space("sized").vectors[:, 0]
    sized(2)
    with unreadable(texts / "b"):
        study, notes = api.build(study, texts)
    assert np.array_equal(study.space("sized").vectors[:, 0], lengths)
    assert any(note.startswith("Not renewed") for note in notes)
    assert np.array_equal(api.build(study, texts).study.space("sized").vectors[:, 0], 2 * lengths)


def test_metadata_in_an_unreadable_folder_is_kept(texts):
    for folder in texts.iterdir():
        lines = [f"{file.name},shelf {file.stem}" for file in folder.glob("n*")]
        (folder / "metadata.csv").write_text("\n".join(["file_name,place", *lines]))
    study = api.build(api.Study(), texts, descriptors=["words"]).study
    with unreadable(texts / "b"):
        collection = api.build(study, texts).study.collection
    assert collection.column("place").text(collection.row("b/n3.txt")) == "shelf n3"


def test_a_label_file_in_an_unreadable_folder_keeps_its_labels(texts, tmp_path):
    (labels := tmp_path / "private/labels.csv").parent.mkdir()
    labels.write_text("id,class\n" + "".join(f"n{n},c{n % 3}\n" for n in range(12)))
    study = api.build(api.Study(), texts, descriptors=["words"], labels=labels).study
    with unreadable(labels.parent):
        study, notes = api.build(study, texts)
    assert len(study.collection.class_names) == 3 and "keeps the labels" in " ".join(notes)


def test_a_read_only_study_with_caches_is_analysed_again(texts, tmp_path):
    ok("build", study := tmp_path / "s", texts, "--descriptors", "words", "--labels", "none")
    ok("robustness", study, "--items", 2)
    with read_only(study):
        assert ok("robustness", study, "--items", 6, "--json")["items"] == 6
        ok("query", study, "a/n0.txt", "--count-once")


def test_an_unreadable_folder_keeps_its_items(project, own_meshes, monkeypatch):
    scandir = os.scandir

    def refuse(path):  # permissions do not bind root, who often runs the tests
        if str(path).endswith("mug"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    said = ok("build", project, own_meshes).stderr
    assert "mug: Permission denied" in said and "removed" not in said
    assert len(api.open_study(project).space("d2").rows) == 60
