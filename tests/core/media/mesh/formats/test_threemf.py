import zipfile

import pytest
from samples import CASES

from shapescope.core.media.mesh.reading import read_mesh

MORE = CASES / "more-meshes"


def edited_3mf(folder, name, *changes):
    """A case with each (old, new) replaced in all its parts, and in their names."""

    def edit(text):
        for old, new in changes:
            text = text.replace(old, new)
        return text

    with zipfile.ZipFile(MORE / name) as source, zipfile.ZipFile(folder / name, "w") as target:
        for part in source.namelist():
            target.writestr(edit(part), edit(source.read(part).decode()))
    return read_mesh(folder / name)


@pytest.mark.parametrize("role", ["NegativeVolume", "ParameterModifier", "SupportEnforcer"])
def test_no_prusa_helper_is_surface(tmp_path, role):
    assert edited_3mf(tmp_path, "prusa_modifier.3mf", ("SupportBlocker", role)).area == 600


def test_prusa_volumes_without_a_type_count_unless_marked_as_modifiers(tmp_path):
    typed = 'key="volume_type" value="SupportBlocker"'
    marked = edited_3mf(tmp_path, "prusa_modifier.3mf", (typed, 'key="modifier" value="1"'))
    plain = edited_3mf(tmp_path, "prusa_modifier.3mf", (typed, 'key="name" value="lid"'))
    assert (len(marked.faces), len(plain.faces)) == (12, 24)


@pytest.mark.parametrize("role", ["negative_part", "support_blocker", "support_enforcer"])
def test_no_bambu_helper_is_surface(tmp_path, role):
    mesh = edited_3mf(tmp_path, "bambu_modifier_typed_model.3mf", ("modifier_part", role))
    assert mesh.area == pytest.approx(22)


def test_one_mesh_may_be_both_a_part_and_a_modifier(tmp_path):
    changes = ('objectid="2"', 'objectid="1"'), ('part id="2"', 'part id="1"')
    assert len(edited_3mf(tmp_path, "bambu_modifier_typed_model.3mf", *changes).faces) == 12


def test_a_component_of_the_type_other_needs_no_settings(tmp_path):
    assert edited_3mf(tmp_path, "bambu_modifier.3mf", ("model_settings", "unknown")).area == 600


def test_a_cura_blocker_is_not_surface(tmp_path):
    start = '<object id="2" type="model">'
    mark = '<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup>'
    changes = ("model_settings", "unknown"), (start, start + mark)
    assert len(edited_3mf(tmp_path, "bambu_modifier_typed_model.3mf", *changes).faces) == 12


def test_the_start_part_may_be_relative_and_escaped(tmp_path):
    changes = ('"/3D/main.model"', '"./3D/My%20Part.model"'), ("3D/main", "3D/my part")
    assert edited_3mf(tmp_path, "startpart.3mf", *changes).area == 600
