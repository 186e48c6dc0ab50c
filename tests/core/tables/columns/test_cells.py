"""Which cells stand for a missing value."""

import pytest

from shapescope.core import api


@pytest.mark.parametrize(
    ("values", "last"),
    [("DE FR NA", "NA"), ("de en na", "na"), ("cat dog NA", ""), ("YES NO NA", "")],
)
def test_na_is_a_value_among_codes_like_it(tmp_path, values, last):
    rows = [f"m{n},{value},{value},0.{n}" for n, value in enumerate(values.split())]
    (tmp_path / "t.csv").write_text("\n".join(["id,class,country,f1", *rows]))
    table = api.read_table(tmp_path / "t.csv")
    assert table.labels[2] == last and table.metadata[1].present[2] == bool(last)
