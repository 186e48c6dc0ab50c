import numpy as np
from samples import CASES, run

from shapescope.core import api


def test_a_recipe_finds_columns_by_name_in_any_case_or_refuses(tmp_path):
    recipe, out = CASES / "format-1-project/recipe.json", tmp_path / "out.npz"
    found = []
    for header, row in (("w,x,y,z", "1,2,3,4"), ("Z,y,x,w", "4,3,2,1"), ("a,b,c,d", "1,2,3,4")):
        (tmp_path / "t.csv").write_text(f"{header}\n{row}\n")
        api.apply(recipe, tmp_path / "t.csv", out)
        found.append(np.load(out)["vectors"].tolist())
    assert found[0] == found[1] == found[2] and found[0][0][1] == 4
    (tmp_path / "t.csv").write_text("z,y,x,other\n4,3,2,1\n")
    assert "lacks w" in run("apply", recipe, tmp_path / "t.csv", out).stderr
