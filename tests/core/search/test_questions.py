"""Query sets, from their results to the verdict on them."""

import math
from dataclasses import replace

import numpy as np
import pytest
import pytrec_eval
from media_samples import write_rows
from samples import clusters, ok, run, study_of

from shapescope.core import api
from shapescope.core.evaluation.scoring import score
from shapescope.core.evaluation.verdict.rank_spaces import rank
from shapescope.core.media.text.descriptors.bm25 import BM25
from shapescope.core.search.questions import search_set

TREC = {"ndcg10": "ndcg_cut_10", "mrr": "recip_rank", "recall10": "recall_10"}
TREC |= {"recall100": "recall_100", "map": "map"}


def unit(vectors):
    return np.float32(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def asked_study(noises, *, answered=True, count=80):
    """Question i is item i through each space's own noise. Some items are equal, to make ties."""
    rng, spaces = np.random.default_rng(0), {}
    for name in noises:
        spaces[name] = unit(rng.normal(size=(300, 48)) + 1)
        spaces[name][200:230] = spaces[name][:30]
    study = api.from_arrays(spaces, ids=[f"d{i}" for i in range(300)])
    answers = {str(i): {f"d{i}": 2, f"d{i + 100}": 1} for i in range(count)} if answered else None
    for name, noise in noises.items():
        vectors = unit(spaces[name][:count] + noise * rng.normal(size=(count, 48)))
        study = api.queries(study, vectors, space=name, name="q", answers=answers).study
    return study


@pytest.fixture(scope="module")
def answered():
    return asked_study({"sharp": 0.15, "fair": 0.3, "noise": 9})


def test_the_measures_are_trec_evals_for_the_exported_run(answered, tmp_path):
    api.save_study(answered, tmp_path / "s")
    found = ok("evaluate", tmp_path / "s", "--queries", "q", "--json")["spaces"]
    qrels = {
        q: {d: int(g) for d, g in a.items()} for q, a in answered.query_set("q").answers.items()
    }
    evaluator = pytrec_eval.RelevanceEvaluator(
        qrels, {"ndcg_cut.10", "recip_rank", "recall.10,100", "map"}
    )
    assert [each["name"] for each in found] == answered.names
    for entry in found:
        ok("export", tmp_path / "s", entry["name"], tmp_path / "r.run", "--queries", "q")
        with (tmp_path / "r.run").open() as lines:
            theirs = evaluator.evaluate(pytrec_eval.parse_run(lines)).values()
        for key, name in TREC.items():
            assert entry[key] == pytest.approx(np.mean([each[name] for each in theirs]))
        low, high = entry["intervals"]["ndcg10"]
        error = np.std([each["ndcg_cut_10"] for each in theirs], ddof=1) / math.sqrt(80)
        assert high - low == pytest.approx(2 * 1.96 * error)


def test_a_question_gets_plain_cosine_although_items_are_centred(answered):
    space, asked = answered.space("fair"), answered.query_set("q")
    assert space.metric.scaling != "none"
    expected = np.sort(1 - asked.vectors["fair"] @ space.vectors.T)[:, :5]
    assert search_set(answered, space, asked, 5).distances == pytest.approx(expected, abs=1e-5)


def trec_means(answers, path):
    with path.open() as file:
        scored = pytrec_eval.RelevanceEvaluator(answers, set(TREC.values())).evaluate(
            pytrec_eval.parse_run(file)
        )
    return {ours: np.mean([each[key] for each in scored.values()]) for ours, key in TREC.items()}


def test_answers_that_no_item_has_are_named_and_missed_as_in_trec_eval(answered, tmp_path):
    asked = answered.query_set("q")
    answers = {name: dict(each) for name, each in asked.answers.items() if name != "4"}
    answers |= {"3": {"gone": 1}, "5": {**answers["5"], "lost": 2}}
    study = answered.with_query_set(replace(asked, answers=answers))
    with pytest.warns(UserWarning, match="missed.*gone, lost|1 query .4") as caught:
        found = api.evaluate(study, "fair")
    api.export(study, "fair", tmp_path / "r.run")
    grades = {name: {i: int(g) for i, g in each.items()} for name, each in answers.items()}
    assert found == pytest.approx(trec_means(grades, tmp_path / "r.run")) and len(caught) == 2
    assert api.trade_off(study, "fair").original == pytest.approx(found["ndcg10"], abs=0.02)


def test_answers_outside_the_filter_are_no_misses(answered):
    where = "id in (" + ", ".join(f"d{i}" for i in range(100)) + ")"
    with pytest.warns(UserWarning, match="Left out"):
        assert api.evaluate(answered, "sharp", where=where)["recall100"] == 1


def pairs_of_texts(tmp_path, ids):
    """Texts 2k and 2k + 1 are on one topic, and no others are."""
    texts = {name: f"topic{n // 2} theme{n // 2} remark{n}" for n, name in enumerate(ids)}
    table = write_rows(tmp_path / "t.csv", texts.items(), ["id", "text"])
    return api.build(api.Study(), table, descriptors=["bm25", "words"]).study, texts


@pytest.mark.parametrize("spelling", ["d{}", "{}"])
@pytest.mark.parametrize("space", ["bm25", "words", "fused"])
def test_a_query_that_is_an_item_does_not_find_itself(space, spelling, tmp_path):
    ids = [spelling.format(100 + 3 * n) for n in range(24)]
    study, texts = pairs_of_texts(tmp_path, ids)
    asked, answers = {i: texts[i] for i in ids[::2]}, {a: [b] for a, b in zip(ids[::2], ids[1::2])}
    study = api.queries(study, asked, answers=answers).study
    assert api.evaluate(study, space)["ndcg10"] == 1
    itself = api.queries(study, asked, answers={name: [name] for name in asked}).study
    assert api.evaluate(itself, space)["ndcg10"] == 1


def test_a_number_that_a_query_and_an_item_share_by_chance_hides_nothing(tmp_path):
    study, _ = pairs_of_texts(tmp_path, [str(100 + 3 * n) for n in range(24)])
    study = api.queries(study, {"103": "what about remark1?"}, name="q").study
    assert search_set(study, study.space("bm25"), study.query_set("q"), 1).rows.tolist() == [[1]]


def test_an_answer_follows_the_copy_that_is_counted(tmp_path):
    rows = [(f"d{n}", f"topic{n % 12} theme{n % 12} matter{n % 12}") for n in range(24)]
    study = api.build(api.Study(), write_rows(tmp_path / "t.csv", rows, ["id", "text"])).study
    asked = {f"q{n}": f"topic{n}" for n in range(12)}
    answers = {f"q{n}": [f"d{n + 12}", *([f"d{n}"] if n % 2 else [])] for n in range(12)}
    found = api.evaluate(api.count_once(api.queries(study, asked, answers=answers).study), "bm25")
    assert found["ndcg10"] == found["recall10"] == 1


def test_ids_that_differ_only_in_white_space_stay_apart_in_a_run(tmp_path):
    ids = ["a b", "a_b", "a\tb", "a%20b", *(f"d{n}" for n in range(8))]
    vectors = unit(np.random.default_rng(0).normal(size=(12, 8)))
    study = api.queries(api.from_arrays({"e": vectors}, ids=ids), vectors, space="e").study
    with pytest.warns(UserWarning, match="cannot hold spaces"):
        api.export(study, "e", tmp_path / "r.run")
    with (tmp_path / "r.run").open() as file:
        assert {len(each) for each in pytrec_eval.parse_run(file).values()} == {12}


def test_the_verdict_says_what_it_is_for_and_head_to_head_lists_the_wins(answered, tmp_path):
    api.save_study(answered, path := tmp_path / "s")
    found = ok("compare", path, "--seeds", 1, "--json")
    assert (found["basis"], found["best"], found["sure"]) == ("answers", "sharp", True)
    assert "for answering these 80 questions" in found["verdict"]
    assert "for finding like items" in rank(answered, queries="none").verdict
    wins = ok("versus", path, "sharp", "noise", "--queries", "q", "--json")["wins"]
    assert len(wins["sharp"]) > 70 > 5 > len(wins["noise"])
    assert "choose from q" in run("compare", path, "--queries", "other").stderr


def test_without_answers_the_questions_decide_and_no_answer_is_read(answered):
    blind = asked_study({"sharp": 0.15, "fair": 0.3, "noise": 9}, answered=False)
    found = rank(blind)
    assert (found.basis, found.best) == ("queries", "sharp") and "noise" not in found.contenders
    assert rank(answered, use_labels=False).scores == found.scores


def test_judging_overturns_two_spaces_that_agree_on_wrong_answers():
    study = asked_study({"right": 0.2, "wrong": 0.1, "also wrong": 0.1}, answered=False)
    asked = study.query_set("q")
    vectors = {n: v if n == "right" else np.roll(v, 40, axis=0) for n, v in asked.vectors.items()}
    study = study.with_query_set(replace(asked, vectors=vectors))
    assert rank(study).best != "right"
    for _ in range(15):
        screen = api.next_question(study)
        right = {f"d{screen.query}", f"d{int(screen.query) + 200}"} & set(screen.candidates)
        study = api.answer(study, screen, right)
    assert (rank(study).basis, rank(study).best) == ("answers", "right")
    assert len(study.query_set("q").marked) == 15 and not study.judgements


def test_tuning_helps_and_no_question_is_scored_by_weights_that_saw_it(answered, tmp_path):
    before = asked_study({"fair": 0.25, "noise": 9, "more noise": 9, "yet more": 9})
    api.save_study(api.fuse(before, queries="q"), tmp_path / "s")
    assert (
        api.evaluate(api.open_study(tmp_path / "s"))["ndcg10"]
        > 1.03 * api.evaluate(before)["ndcg10"]
    )
    asked = before.query_set("q")
    lied = before.with_query_set(replace(asked, answers={**asked.answers, "7": {"d290": 2}}))
    honest, misled = (
        search_set(each, each.space("fused"), asked, 5).distances
        for each in (api.fuse(before, queries="q"), api.fuse(lied, queries="q"))
    )
    assert np.array_equal(honest[7], misled[7]) and not np.array_equal(honest, misled)


def test_bm25_is_the_formula():
    texts = ["cats chase mice", "the cat sleeps on a cat mat", "dogs chase the postman daily"]
    scores = BM25.index(BM25.fit(texts), texts).scores(["Which cat?"])[0]
    rarity, mean = math.log(1 + 1.5 / 2.5), (3 + 4 + 4) / 3
    expected = [n / (n + 1.2 * (0.25 + 0.75 * length / mean)) for n, length in [(1, 3), (2, 4)]]
    assert scores == pytest.approx([rarity * expected[0], rarity * expected[1], 0])


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        ("北京的首都机场在哪里", ["首都机场位于北京东北", "上海的港口很大", "今天下雨"]),
        ("東京の天気", ["明日の東京は天気が良い", "大阪で寿司を食べる", "猫が好きです"]),
        ("서울은 어디", ["서울에서 회의가 열린다", "부산의 바다", "고양이를 좋아한다"]),
        ("аэропорт", ["аэропорты и аэропортов аэропорту", "кошка кошки кошек", "река реки реку"]),
        ("สนามบิน", ["ไปสนามบินอย่างไร", "แมวชอบปลา", "ฝนตกหนัก"]),
    ],
)
def test_bm25_finds_a_word_in_any_script(question, texts):
    scores = BM25.index(BM25.fit(texts), texts).scores([question])[0]
    assert scores[0] > scores[1:].max()


def test_stop_words_find_only_a_text_that_is_nothing_else():
    texts = ["to be or not to be", "how to feed the cat", "the dog is in the garden"]
    index = BM25.index(BM25.fit(texts), texts)
    assert (index.scores(["what to give to a cat", "not to be"]) > 0).tolist() == [
        [0, 1, 0],
        [1, 0, 0],
    ]


def test_a_typed_question_finds_its_rare_word_after_a_rebuild(tmp_path):
    lines = [f"t{i},the parcel number {i} was sent to town {i % 7}" for i in range(40)]
    (table := tmp_path / "t.csv").write_text("\n".join(["id,text", *lines]))
    study = api.build(api.Study(), table).study
    assert "Type ten" in rank(study).invitation
    table.write_text("\n".join(["id,text", "new,the zeppelins were sent to town 3", *lines]))
    api.save_study(api.build(study, table).study, tmp_path / "s")
    study = api.open_study(tmp_path / "s")
    assert [name for name, _ in api.query(study, text="Which zeppelin?", space="bm25")] == ["new"]
    assert api.query(study, text="Which zeppelin was sent?")[0][0] == "new"
    marked = api.query(study, text="Which zeppelin was sent?", good="t3", bad="new", top=41)
    assert (marked[0][0], marked[-1][0]) == ("t3", "new")


def test_a_learned_space_is_not_scored_on_the_items_that_it_was_fitted_to():
    vectors, labels = clusters(150, classes=15, width=120, noise=2.2)
    study = api.prune(study_of({"a": vectors}, labels), "a", name="s", bytes=16, method="learned")
    fitted = replace(study.space("s"), recipe=study.space("a").recipe)
    on_its_fit = score(study, fitted).means()["first_tier"]
    assert api.evaluate(study, "s")["first_tier"] < 0.97 * on_its_fit
    assert rank(study, use_labels=False).contenders == ["a"]


def test_an_export_never_overwrites_the_answers(answered, tmp_path):
    (answers := tmp_path / "answers.csv").write_text("question,item\n0,d0\n1,d1\n")
    api.save_study(api.queries(answered, None, answers=answers, name="q").study, tmp_path / "s")
    assert "one of the inputs" in run("evaluate", tmp_path / "s", "--table", answers).stderr


def test_a_table_of_known_question_ids_is_taken_as_answers(answered, tmp_path):
    asked = answered.query_set("q")
    named = replace(asked, queries={f"q{n}": each for n, each in asked.queries.items()}, answers={})
    (answers := tmp_path / "more.csv").write_text("question,item\nq0,d7\nq1,d8\n")
    (asked,) = api.queries(answered.with_query_set(named), answers).study.query_sets
    assert asked.answers["q0"] == {"d7": 1} and len(asked) == 80
