"""MTEB's folders of Parquet shards are a corpus, questions and answers."""

import pyarrow
import pytest
from media_samples import text_rows
from pyarrow import parquet

from shapescope.core import api
from shapescope.core.build.items.sources import offers
from shapescope.core.build.query_sets.beir import is_beir

CORPUS = [{"id": f"d{n}", "title": "", "text": row[2]} for n, row in enumerate(text_rows())]


def write(folder, name, *shards):
    (folder / name).parent.mkdir(exist_ok=True)
    for n, rows in enumerate(shards):
        path = folder / f"{name}-{n:05}-of-{len(shards):05}.parquet"
        parquet.write_table(pyarrow.Table.from_pylist(rows), path)


def answer(question, item):
    return [{"query-id": question, "corpus-id": item, "score": 1}]


def sets_of(study):
    return {s.name: {s.title(n): dict(s.answers[n]) for n in s.ids} for s in study.query_sets}


@pytest.mark.parametrize("answers", ["qrels", "data"])
def test_each_split_has_its_own_questions_and_all_shards_count(answers, tmp_path):
    (tmp_path / "README.md").write_text("A data card.")
    write(tmp_path, "corpus/corpus", CORPUS[:4], CORPUS[4:])
    write(tmp_path, "queries/dev", [{"id": "1", "text": "a cat"}])
    write(tmp_path, "queries/test", [{"id": "1", "text": "a dog"}], [{"id": "2", "text": "an elk"}])
    write(tmp_path, f"{answers}/dev", answer("1", "d0"))
    write(tmp_path, f"{answers}/test", answer("1", "d1"), answer("2", "d5"))
    assert [offer.size for offer in offers(tmp_path)] == [len(CORPUS)]
    study = api.build(api.Study(), tmp_path, descriptors=["bm25"]).study
    expected = {"dev": {"a cat": {"d0": 1}}, "test": {"a dog": {"d1": 1}, "an elk": {"d5": 1}}}
    assert (len(study.collection), sets_of(study)) == (len(CORPUS), expected)
    assert sets_of(api.build(study, study.collection.origin).study) == expected
    assert sets_of(api.queries(study, tmp_path).study) == expected


def test_the_answers_of_another_split_s_corpus_are_not_taken(tmp_path):
    for split, rows in (("dev", CORPUS[:6]), ("test", CORPUS)):
        write(tmp_path, f"corpus/{split}", rows)
        write(tmp_path, f"queries/{split}", [{"id": "1", "text": "a cat"}])
        write(tmp_path, f"qrels/{split}", answer("1", "d0"))
    for source, split in ((tmp_path, "test"), (next(tmp_path.glob("corpus/dev*")), "dev")):
        assert list(sets_of(api.build(api.Study(), source, descriptors=["bm25"]).study)) == [split]


def test_folders_of_documents_are_no_tables(tmp_path):
    for name in ("corpus", "queries"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text("Some words.")
    assert not is_beir(tmp_path)
