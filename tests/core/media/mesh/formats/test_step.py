import re

import numpy as np
import pytest
from samples import CASES

from shapescope.core.media.mesh.reading import read_mesh

BOX = (CASES / "meshes/step_box_mm.step").read_text()
MILLIMETRE = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))"


def converted(name, measure, base=MILLIMETRE):
    return (
        f"(CONVERSION_BASED_UNIT('{name}',#901) LENGTH_UNIT() NAMED_UNIT(#903));\n"
        f"#901=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE({measure}),#902);\n#902={base};\n"
        "#903=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)"
    )


def read_step(folder, text):
    pytest.importorskip("cascadio")
    (folder / "a.step").write_text(text)
    return read_mesh(folder / "a.step")


UNITS = {
    **{p: MILLIMETRE.replace(".MILLI.", p) for p in ("$", ".DECI.", ".KILO.", ".MICRO.")},
    "spread out": "( LENGTH_UNIT ( )\nNAMED_UNIT ( * ) SI_UNIT ( /* cm */ .CENTI. ,\n.METRE. ) )",
    "inch": converted("inch", "25.4"),
    "IN": converted("IN", "2.54E0", MILLIMETRE.replace("MILLI", "CENTI")),
    "Zoll": converted("Zoll (in)", "2.54E-2", MILLIMETRE.replace(".MILLI.", "$")),
    "yard": converted("YARD", "914.4"),
    "named metre": converted("METRE", "1000."),
    "unused inch": f"{MILLIMETRE};\n#900={converted('INCH', '25.4')}",
}


@pytest.mark.parametrize("unit", UNITS)
def test_step_keeps_its_unit_however_it_is_spelled(tmp_path, unit):
    mesh = read_step(tmp_path, BOX.replace(MILLIMETRE, UNITS[unit]))
    assert mesh.extents == pytest.approx([1, 2, 3], rel=1e-5)


def ball(radius):
    solid = f"""#1=CARTESIAN_POINT('',(0.,0.,0.));
#2=AXIS2_PLACEMENT_3D('',#1,$,$);
#3=SPHERICAL_SURFACE('',#2,{radius:.4f});
#4=CARTESIAN_POINT('',(0.,0.,-{radius:.4f}));
#5=VERTEX_POINT('',#4);
#6=VERTEX_LOOP('',#5);
#7=FACE_BOUND('',#6,.T.);
#8=ADVANCED_FACE('',(#7),#3,.T.);
#9=CLOSED_SHELL('',(#8));
#132=MANIFOLD_SOLID_BREP('',#9);
"""
    return re.sub(r"#1=.*(?=#133=)", solid, BOX, flags=re.DOTALL)


def test_step_is_meshed_as_finely_at_every_size(tmp_path):
    meshes = {radius: read_step(tmp_path, ball(radius)) for radius in (0.05, 5, 5000)}
    counts = [len(mesh.faces) for mesh in meshes.values()]
    assert max(counts) < 1.2 * min(counts) < 10_000
    for radius, mesh in meshes.items():
        assert mesh.area == pytest.approx(4 * np.pi * radius**2, rel=0.01)
