import pytest

from shapescope.core import api
from shapescope.core.media.registry import TEXT

PROSE = {
    "utf-8": "今天天气很好阳光明媚" * 40 + "😀" * 60,
    "cp1252": "It costs £20 a month.",
    "cp932": "今日は天気がとても良いので、公園へ散歩に行きました。",
    "cp949": "오늘은 날씨가 좋아서 공원에 산책을 갔습니다.",
    "big5": "今天天氣很好，我們一起去公園散步，然後回家吃飯。",  # noqa: RUF001
    "cp1253": "Σήμερα ο καιρός είναι πολύ καλός και πήγαμε στο πάρκο.",  # noqa: RUF001
    "cp1254": "Bugün hava çok güzel olduğu için parkta yürüyüşe çıktık.",  # noqa: RUF001
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_text_is_the_same_however_it_is_saved(encoding, tmp_path):
    text = "Le café est très agréable,\nmême en été."
    (tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert TEXT.load(tmp_path / "a.txt") == TEXT.load(text)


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
