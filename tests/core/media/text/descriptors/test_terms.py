import numpy as np
import pytest
from media_samples import sentence, text_rows, write_rows
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from shapescope.core import api
from shapescope.core.media.registry import TEXT
from shapescope.core.media.text.descriptors.terms import stems
from shapescope.core.media.text.words import spans_of, stop_words, telling_words, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't STOP, Straße_2!", ["don", "t", "stop", "strasse", "2"]),
        ("東京に行く GPU", ["東京", "京に", "に行", "行く", "gpu"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("ｆｕｌｌ cafe\u0301 👍", ["full", "café", "👍"]),  # noqa: RUF001
        ("?! ...", ["?!", "..."]),
    ],
)
def test_words_are_found_in_any_script(text, expected):
    assert words(text) == expected


def test_shared_words_are_marked_where_they_stand():
    text = "Straße: the CARD, a card-holder"
    spans = spans_of(telling_words("The card is in the strasse"), text)
    assert [text[a:b] for a, b in spans] == ["Straße", "CARD", "card"]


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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_text_is_the_same_however_it_is_saved(encoding, tmp_path):
    text = "Le café est très agréable,\nmême en été."
    (tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert TEXT.load(tmp_path / "a.txt") == TEXT.load(text)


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


PROSE = {
    "utf-8": "今天天气很好阳光明媚" * 40 + "😀" * 60,
    "cp1252": "It costs £20 a month.",
    "cp932": "今日は天気がとても良いので、公園へ散歩に行きました。",
    "cp949": "오늘은 날씨가 좋아서 공원에 산책을 갔습니다.",
    "big5": "今天天氣很好，我們一起去公園散步，然後回家吃飯。",  # noqa: RUF001
    "cp1253": "Σήμερα ο καιρός είναι πολύ καλός και πήγαμε στο πάρκο.",  # noqa: RUF001
    "cp1254": "Bugün hava çok güzel olduğu için parkta yürüyüşe çıktık.",  # noqa: RUF001
}


def test_a_folders_encodings_are_found_and_each_guess_is_named(tmp_path):
    for encoding, text in PROSE.items():
        (tmp_path / f"{encoding}.txt").write_bytes(text.encode(encoding))
    study, notes = api.build(api.Study(), tmp_path, descriptors=["words"])
    for encoding, text in PROSE.items():
        assert study.collection.load(study.collection.row(f"{encoding}.txt")).text == text
        named = any(note.endswith(f", a guess: {encoding}.txt.") for note in notes)
        assert named == (encoding != "utf-8")


def test_a_given_encoding_corrects_a_folder_for_good_and_spares_its_unicode(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    text = "Größe der Stühle für Männer"
    (folder / "a.txt").write_bytes(text.encode("cp850"))
    (folder / "b.txt").write_bytes(f"{text} 2".encode())
    study = api.build(api.Study(), folder, descriptors=["words"]).study
    study = api.build(study, folder, options=api.TableOptions(encoding="cp850")).study
    api.save_study(study, tmp_path / "s")
    collection = api.build(api.open_study(tmp_path / "s"), folder).study.collection
    assert [collection.load(row).text for row in (0, 1)] == [text, f"{text} 2"]
    with pytest.raises(api.ShapescopeError, match="no encoding 'klingon'"):
        api.build(study, folder, options=api.TableOptions(encoding="klingon"))
