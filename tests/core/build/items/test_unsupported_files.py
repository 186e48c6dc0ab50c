"""Files that are not read are named, and what only goes with them is refused."""

import pytest

from shapescope.core.build.items.sources import find_items
from shapescope.core.errors import ShapescopeError
from shapescope.core.media.registry import IMAGE
from shapescope.core.model.collection import Collection


def write(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"Some words that tell of {name} at length.")
    return folder


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.FBX", "wood.jpg", "metal.png", "bump.png"], "export the models as .glb"),
        (["a/m.blend", "a/textures/1.jpg", "a/license.txt", "a/info.txt"], "1 .blend file"),
        (["a.pcd", "a.png", "b.pcd", "b.png"], "point clouds are not read"),
        (["README.md", "a.xyz"], "point clouds are not read"),
        (["README.md", "LICENSE.txt", "a.unheard"], ".unheard is not a format"),
        (["README.md", "data/t.parquet", "a.json", "state.json"], "itself: data/t.parquet"),
    ],
)
def test_what_only_goes_with_unread_files_is_no_collection(tmp_path, names, cause):
    with pytest.raises(ShapescopeError, match=cause):
        find_items(write(tmp_path, names), Collection())


def test_textures_are_built_when_asked_for_and_a_stray_model_stops_nothing(tmp_path):
    write(tmp_path, ["a.fbx", "wood.jpg"])
    assert list(find_items(tmp_path, Collection(), IMAGE).sources) == ["wood.jpg"]
    items = find_items(write(tmp_path, [f"{n}.jpg" for n in range(20)]), Collection())
    assert (len(items.sources), items.notes) == (21, ["Passed over: 1 .fbx file."])


def test_unread_models_beside_meshes_are_named_and_their_textures_are_no_items(tmp_path):
    unread = [f"m{n}/{name}" for n in range(9) for name in ("m.dae", "wood.jpg", "m.unheard")]
    items = find_items(write(tmp_path, ["a.obj", "a.mtl", *unread]), Collection())
    assert list(items.sources) == ["a.obj"]
    assert items.notes == ["Passed over: 9 .dae files, 9 .unheard files."]


@pytest.mark.parametrize("row", ["0.5 -1e-3 2", "1;2;3;255;0;0", "0,5\t1,5\t2,5"])
@pytest.mark.parametrize("suffix", [".txt", ""])
def test_rows_of_numbers_are_no_prose(tmp_path, row, suffix):
    for name in "abc":
        (tmp_path / f"{name}{suffix}").write_text("// X Y Z\n9\n" + f"{row}\r\n" * 9)
    with pytest.raises(ShapescopeError, match="point clouds"):
        find_items(write(tmp_path, ["README.md"]), Collection())
