"""Adding sets of outside queries, and their answers, to a study."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ...errors import ShapescopeError
from ...media.registry import MESH
from ...model.queries.query_set import QuerySet
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...search.encoding import can_encode
from ...tables.columns.names import plain
from ...tables.questions.reading import Answers, Questions, read_questions
from ...wording import Note, counted, listed
from .answers import answer_notes, by_item_id, by_query_id, with_answers, with_marks_of
from .beir import QRELS, answer_files, is_beir, questions_file
from .merging import find_set, new_or_extended_set, with_vectors_of
from .sources import (
    check_count,
    from_beir,
    from_folder,
    from_texts,
    from_vectors,
    given_answers,
    imported_space,
    item_test,
    questions_in_memory,
)
from .vectors import described

_TELLING_NAME = re.compile(r"(?<![a-z])(questions|queries|qrels?|answers|topics)(?![a-z])")


def queries(
    study: Study,
    source: Any,
    *,
    answers: str | Path | Mapping[Any, Any] | None = None,
    name: str | None = None,
    space: str | None = None,
    part: bool = False,
    text_column: str | None = None,
    progress: Progress = SILENT,
) -> Outcome:
    """Add a set of outside queries to `study`, and return the new study with notes.

    `source` is a file with a list or a table of texts, a BEIR folder, a folder of files like the
    study's, a list of texts, or a dict of texts by id. With `space`, it is a table or an array of
    the queries' vectors in that imported space, and these join an existing set of that name.
    With `part`, it is a folder of pieces of meshes, which the piece index searches too.
    `text_column` names the table's column, or the tag of TREC's topics, that holds the questions.

    `answers` is a file of BEIR's or TREC's qrels, a table of question, item and perhaps grade, or a
    dict from each question to its grades by item, or to a list of ids. If `source` is None, or is
    itself a file of answers, they go to the existing set.

    The set has the source's `name` unless one is given, and replaces any other of that name.
    `progress` follows the reading and describing, and can cancel them.
    """
    is_folder = isinstance(source, str | os.PathLike) and Path(source).expanduser().is_dir()
    if part and (space or not is_folder or study.collection.medium is not MESH):
        raise ShapescopeError("Pieces are a folder of mesh files, for a study built from meshes.")
    if text_column and (space or is_folder or not isinstance(source, str | os.PathLike)):
        raise ShapescopeError("A column of questions can only be chosen in a file of texts.")
    after, notes = _with_queries(study, source, answers, name, space, part, text_column, progress)
    files = [Path(f).expanduser().resolve() for f in (source, answers) if isinstance(f, str | Path)]
    earlier = {each.name: each for each in study.query_sets}
    for query_set in after.query_sets:
        if query_set is not (old := earlier.get(query_set.name)):
            sources = dict.fromkeys([*(old.sources if old else ()), *files])
            after = after.with_query_set(replace(query_set, sources=tuple(sources)))
    return Outcome(after, notes)


def _with_queries(
    study: Study,
    source: Any,
    answers: str | Path | Mapping[Any, Any] | None,
    name: str | None,
    space: str | None,
    part: bool,
    text_column: str | None,
    progress: Progress,
) -> Outcome:
    study = study.whole()
    if not len(study.collection):
        raise ShapescopeError("The study has no items to search; build or import some first.")
    if name is not None:
        name = _checked_name(name)
    path = Path(source).expanduser().resolve() if isinstance(source, str | os.PathLike) else None
    origin = str(path or "The source")
    notes = list[str]()
    reading = progress.part(0, 0.1, "Reading the queries")
    answered = None if answers is None else given_answers(study, answers, notes, reading)
    if source is None:
        if answered is None:
            raise ShapescopeError("Give the queries to add, or answers for a set that exists.")
        return _add_answers(study, name, *answered, notes)
    if path and not os.path.exists(path):  # noqa: PTH110
        raise ShapescopeError(f"{path}: there is no such file or folder; check the path.")
    target = None if space is None else imported_space(study, space)
    if target:
        given = from_vectors(study.collection, path or source, target, notes, reading)
    elif path and (file := questions_file(path)):
        if answered is None:
            return _add_beir(study, path, answer_files(path), name, progress)
        given = from_beir(study, file, notes, reading)
    elif path and path.name == QRELS and questions_file(path.parent):
        return _add_beir(study, path.parent, answer_files(path.parent), name, progress)
    elif path and path.is_dir():
        given = from_folder(study.collection, path, notes, reading, part=part)
    else:
        if path:
            found = read_questions(path, item_test(study.collection), reading, column=text_column)
        else:
            found = questions_in_memory(source)
        notes += found.notes
        if path and found.answers and not found.texts:
            return _add_answer_file(study, path, name, found.answers, notes, progress)
        is_new = bool(name) and not find_set(study, name or "")
        if path and not (answered or is_new) and only_answers(study, found):
            return _add_answers(study, name, *given_answers(study, path, [], reading), notes)
        given = from_texts(study.collection, found, origin, notes)
    check_count(len(given.queries), origin)
    name = name or _checked_name((path.name if path.is_dir() else path.stem) if path else "queries")
    query_set = new_or_extended_set(study, name, given, target, origin, notes)
    if answered or given.answers:
        query_set = with_answers(study, query_set, *(answered or (given.answers, origin)), notes)
    return _add_set(study, query_set, notes, progress.part(0.1, 1, "Describing the queries"))


def remove_queries(study: Study, name: str) -> Study:
    """Return `study` without the query set called `name`, and without that set's answers."""
    gone = study.query_set(name)
    return replace(study, query_sets=tuple(each for each in study.query_sets if each is not gone))


def looks_like_queries(study: Study, path: Path) -> bool:
    """Return whether a dropped file or folder is, by its name, meant as queries or answers."""
    collection = study.collection
    path = path.resolve()
    if not len(collection) or path == collection.origin or is_beir(path):
        return False
    if path in replace(study, query_sets=()).sources():
        return False
    if collection.medium and not collection.takes_texts and collection.medium.reads(path):
        return False
    return path.parent.name.lower() == QRELS or bool(_TELLING_NAME.search(plain(path.name)))


def only_answers(study: Study, found: Questions) -> bool:
    """Return whether a file has answers, and no question that the study lacks."""
    named = set(found.texts.values())
    ids = {name for query_set in study.query_sets for name in query_set.ids}
    texts = {query.text for query_set in study.query_sets for query in query_set.queries.values()}
    # A column of ids reads like one of questions, and may have a few that are unknown.
    return bool(found.answers) and (named <= texts or 2 * len(named & ids) > len(named))


def summarise_set(query_set: QuerySet) -> str:
    """Return one line on a set's queries and answers."""
    right = [sum(grade > 0 for grade in each.values()) for each in query_set.answers.values()]
    answers = "no answers"
    if any(right):
        answers = f"{counted(sum(right), 'answer')} to {sum(map(bool, right)):,} of them"
    return f"'{query_set.name}': {counted(len(query_set), query_set.first.noun)}, with {answers}"


def with_beir_sets(
    study: Study,
    folder: Path,
    files: Mapping[str, Path],
    notes: list[str],
    progress: Progress,
) -> Study:
    """Add a set, not yet described, for each of the `files` of answers that can be used.

    Without such files, all the questions form one set.
    """
    if not (usual := questions_file(folder)):
        raise ShapescopeError(f"{folder} has no questions; add queries.jsonl to it.")
    read = cache(lambda file: from_beir(study, file, notes, progress.quiet()))
    faults = []
    if not files:
        check_count(len(read(usual).queries), str(usual))
        return _with_set(study, QuerySet("queries", read(usual).queries), notes)
    for name, file in progress.over(files.items()):
        given = read(questions_file(folder, file))
        details: list[str] = []
        try:
            grades, source = given_answers(study, file, details, progress.quiet())
            grades = by_query_id(given.queries, grades, source, details)
            check_count(len(grades), source)
            own = {key: query for key, query in given.queries.items() if key in grades}
            query_set = QuerySet(
                _checked_name(name), own, by_item_id(study.collection, grades, source)
            )
        except ShapescopeError as error:
            faults.append(error)
            notes.append(f"No query set '{name}' was added. {error}")
        else:
            study = _with_set(study, query_set, notes, details)
    if len(faults) == len(files):
        del notes[-len(faults) :]
        raise faults[-1]
    return study


def _checked_name(name: str) -> str:
    name = name.strip()
    if not name or name.lower() == "none" or name.isdecimal():
        raise ShapescopeError(
            f"A query set cannot be called '{name}', as 'none' and numbers have other meanings; "
            "give another name.",
            option="name",
        )
    return name


def _add_answers(
    study: Study, name: str | None, given: Answers, source: str, notes: list[str]
) -> Outcome:
    if name is None and len(study.query_sets) != 1:
        names = listed(each.name for each in study.query_sets)
        remedy = f"name their set, one of {names}" if names else "add the questions first"
        raise ShapescopeError(
            f"{source} holds only answers; {remedy}.", option="name" if names else ""
        )
    query_set = study.query_set(name) if name else study.query_sets[0]
    report: list[str] = []
    return Outcome(
        _with_set(study, with_answers(study, query_set, given, source, notes), report, notes),
        report,
    )


def _add_answer_file(
    study: Study, path: Path, name: str | None, given: Answers, notes: list[str], progress: Progress
) -> Outcome:
    """BEIR's answers bring their questions, unless they are for a set that the user names."""
    folder = path.parent.parent
    is_beirs = path.parent.name == QRELS and questions_file(folder)
    if is_beirs and not (name and find_set(study, name)):
        files = {key: file for key, file in answer_files(folder).items() if file == path}
        return _add_beir(study, folder, files or {path.stem: path}, name, progress)
    return _add_answers(study, name, given, str(path), notes)


def _add_beir(
    study: Study, folder: Path, files: Mapping[str, Path], name: str | None, progress: Progress
) -> Outcome:
    """A `name` is that of the only set, picks the file of its name, or else precedes each name."""
    if name and not files:
        return queries(study, questions_file(folder), name=name, progress=progress)
    if name and name in files:
        files = {name: files[name]}
    elif name:
        files = {name if len(files) == 1 else f"{name}-{key}": file for key, file in files.items()}
    notes: list[str] = []
    new = with_beir_sets(study, folder, files, notes, progress.part(0, 0.1, "Reading the queries"))
    added = [new.query_set(key) for key in files or ["queries"] if find_set(new, key)]
    for query_set, part in progress.part(0.1, 1, "Describing the queries").split(added):
        new = remove_queries(new, query_set.name).with_query_set(
            described(new, query_set, notes, part)[0]
        )
    return Outcome(new, notes)


def _with_set(
    study: Study, query_set: QuerySet, notes: list[str], details: Sequence[str] = ()
) -> Study:
    """Return the study with that set, which keeps what still holds of the one that it replaces."""
    details = list(details)
    if earlier := find_set(study, query_set.name):
        query_set = with_marks_of(earlier, with_vectors_of(study, earlier, query_set, details))
    details += answer_notes(study, query_set)
    notes.append(f"{'Renewed' if earlier else 'Added'} the queries {summarise_set(query_set)}.")
    notes += [Note(f"  {each}", getattr(each, "option", "")) for each in details]
    return study.with_query_set(query_set)


def _add_set(study: Study, query_set: QuerySet, details: list[str], progress: Progress) -> Outcome:
    """Describe the set, leave out its unreadable files, and make it the study's last."""
    query_set, faults = described(study, query_set, details, progress)
    if len(faults) == len(query_set):
        name, cause = next(iter(faults.items()))
        raise ShapescopeError(f"None of the query files can be read; {name}: {cause}")
    if faults:
        details += [f"Skipped {name}: {cause}" for name, cause in faults.items()]
        query_set = query_set.take(
            [place for place, name in enumerate(query_set.ids) if name not in faults]
        )
        query_set = replace(
            query_set, answers={n: a for n, a in query_set.answers.items() if n not in faults}
        )
    notes: list[str] = []
    query_set = _with_set(study, query_set, notes, details).query_set(query_set.name)
    if lacking := [
        space.name for space in study.imported if not can_encode(study, space, query_set)
    ]:
        notes.append(Note(f"  To search {listed(lacking)}, add the queries' vectors.", "space"))
    others = (each for each in study.query_sets if each.name != query_set.name)
    return Outcome(replace(study, query_sets=(*others, query_set)), notes)
