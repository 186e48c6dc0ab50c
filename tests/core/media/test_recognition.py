import pytest

from shapescope.core.media.recognition import media_among


def files(pattern, count=12):
    return [name.format(i=i) for i in range(count) for name in pattern.split()]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (files("db/m{i}/m{i}.off db/m{i}/m{i}_thumb.jpg db/m{i}/m{i}_info.txt"), "mesh"),
        (files("Part{i}.STL part{i}.png"), "mesh"),
        (files("meshes/a{i}.obj renders/{i}-front.png renders/{i}-back.png"), "mesh"),
        (files("c/h{i}/models/model.obj c/h{i}/images/texture0.jpg c/h{i}/images/b.jpg"), "mesh"),
        (files("chair{i}/scene.gltf chair{i}/wood.jpg chair{i}/normal.png"), "mesh"),
        (files("p{i}.jpg p{i}.txt"), "image"),
        ([*files("p{i}.jpg", 500), "p.stl", "README.md"], "image"),
        ([*files("album{i}/song.mp3 album{i}/cover.jpg"), "notes.txt"], "sound"),
        (files("s{i}.wav s{i}.txt s{i}.png"), "sound"),
        (files("docs/{i}.md"), "text"),
        (["README.md"], "text"),
        (files("part{i}.stl holiday{i}.jpg"), "mesh image"),
        (files("a/x{i}.wav b/y{i}.png c/z{i}.txt"), "sound image text"),
        (["table.csv"], ""),
    ],
)
def test_companions_do_not_count_and_a_real_mix_is_told(names, expected):
    assert [medium.name for medium in media_among(names)] == expected.split()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (files("m{i}.stl", 4) + files("manual{i}.pdf", 3), "mesh"),
        (files("p{i}.jpg", 3) + files("album{i}.html", 3), "image"),
        (files("s{i}.wav", 3) + files("s{i}.pdf", 3) + ["a.docx"], "sound"),
        ([*files("r{i}.PDF", 9), "logo.png"], "text"),
        (files("r{i}.pdf", 9) + files("p{i}.jpg", 5), "image text"),
        (["A page.html", *(f"A page_files/{i}.png" for i in range(60))], "text"),
        (["a/Seite.htm", *files("a/Seite-Dateien/{i}.gif", 5)], "text"),
        (["index.html", *files("raw_files/{i}.png", 5)], "image"),
    ],
)
def test_documents_are_the_items_only_where_they_are_the_collection(names, expected):
    assert [medium.name for medium in media_among(names)] == expected.split()
