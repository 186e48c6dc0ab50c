import numpy as np
import pytest
from media_samples import sentence, text_rows, write_rows
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from shapescope.core import api
from shapescope.core.media.registry import TEXT
from shapescope.core.media.text.descriptors.terms import stems
from shapescope.core.media.text.words import stop_words, words


def test_words_and_lsa_are_tf_idf_and_its_svd():
    texts = [text for *_, text in text_rows(60)]
    counter = CountVectorizer(analyzer=lambda text: [stems(word)[0] for word in words(text)])
    counts = counter.fit_transform(texts).toarray()
    weights = np.sqrt(1 + np.log((1 + len(texts)) / (1 + (counts > 0).sum(axis=0))))
    weights /= [1 + (term in stop_words()) for term in counter.get_feature_names_out()]
    tf_idf = normalize(np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0) * weights)
    lsa = normalize(TruncatedSVD(128, algorithm="arpack").fit_transform(tf_idf))
    for name, expected, slack in (("words", tf_idf, 1e-5), ("lsa", lsa, 0.02)):
        fittable = TEXT.built_in[name]
        ours = fittable.fitted(fittable.fit(texts)).describe(texts)
        assert np.abs(ours @ ours.T - expected @ expected.T).mean() < slack


def test_chinese_texts_find_their_like(tmp_path):
    texts = [
        "今天天气很好阳光明媚",
        "明天天气不好可能下雨",
        "银行卡被吞了怎么办理",
        "我的银行卡丢了怎么办",
    ]
    study = api.build(
        api.Study(), write_rows(tmp_path / "t.csv", [[t] for t in texts], ["text"])
    ).study
    for space in study.names:
        assert api.query(study, text="银行卡丢了", space=space)[0][0] == "3", space
    assert api.query(study, "0", space="words")[0][0] == "1"


@pytest.mark.slow
def test_the_end_of_a_very_long_text_counts(tmp_path):
    rows = [*text_rows(), ["long", "", "lorem " * 400_000 + sentence("sailing", 7) + " zeppelin"]]
    study = api.build(api.Study(), write_rows(tmp_path / "t.csv", rows)).study
    assert api.query(study, text="zeppelin", space="words")[0][0] == "long"


@pytest.mark.parametrize("texts", [["one"], ["same", "same", "same"], ["?", "!!", "a b"]])
def test_the_smallest_collections_can_be_built(texts, tmp_path):
    table = write_rows(
        tmp_path / "t.csv", [[f"n{i}", t] for i, t in enumerate(texts)], ["id", "text"]
    )
    study = api.build(api.Study(), table).study
    assert len(api.query(study, text="one", space="words")) == len(texts)
